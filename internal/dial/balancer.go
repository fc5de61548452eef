package dial

import (
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/balancer"
	"google.golang.org/grpc/balancer/endpointsharding"
	"google.golang.org/grpc/balancer/pickfirst"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/resolver"
)

// balancerName is a least-request balancer. gRPC's own differs in two ways. It never uses a server that is
// stopping, even if there is no other. And it keeps sending calls to a frozen server, until every worker waits there.
const balancerName = "umpire_least_request"

func init() { balancer.Register(balancerBuilder{}) }

type balancerBuilder struct{}

func (balancerBuilder) Name() string { return balancerName }

func (balancerBuilder) Build(cc balancer.ClientConn, options balancer.BuildOptions) balancer.Balancer {
	p := &pool{ClientConn: cc, connected: map[balancer.SubConn]*backend{}}
	return endpointsharding.NewBalancer(p, options, balancer.Get(pickfirst.Name).Build, endpointsharding.Options{})
}

// pool tracks the connected servers. gRPC's balancers make the connections, and pool replaces their picker.
type pool struct {
	balancer.ClientConn

	mu        sync.Mutex
	connected map[balancer.SubConn]*backend
}

func (p *pool) NewSubConn(addresses []resolver.Address, options balancer.NewSubConnOptions) (balancer.SubConn, error) {
	var subConn balancer.SubConn
	listener := options.StateListener
	options.StateListener = func(state balancer.SubConnState) {
		if state.ConnectivityState == connectivity.Ready {
			p.add(subConn)
		} else {
			p.remove(subConn)
		}
		listener(state) // calls UpdateState
	}
	//nolint:staticcheck // Only several addresses are deprecated, and pick_first gives one.
	subConn, err := p.ClientConn.NewSubConn(addresses, options)
	return subConn, err
}

func (p *pool) add(subConn balancer.SubConn) {
	b := newBackend(p, subConn)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.connected[subConn] = b
}

func (p *pool) remove(subConn balancer.SubConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.connected, subConn)
}

// UpdateState keeps gRPC's picker while no server is connected. That one waits, or gives the connection's error.
func (p *pool) UpdateState(state balancer.State) {
	var ready []*backend
	for _, child := range endpointsharding.ChildStatesFromPicker(state.Picker) {
		if b := p.backendOf(child.State); b != nil {
			ready = append(ready, b)
		}
	}
	if len(ready) > 0 {
		state.Picker = &picker{backends: ready}
	}
	p.ClientConn.UpdateState(state)
}

// backendOf returns the server that a pick_first balancer is connected to, or nil.
func (p *pool) backendOf(child balancer.State) *backend {
	if child.ConnectivityState != connectivity.Ready {
		return nil
	}
	picked, _ := child.Picker.Pick(balancer.PickInfo{}) // after an error, there is no SubConn
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.connected[picked.SubConn]
}

// hasAlternative reports whether a server other than b is connected, and is not frozen.
func (p *pool) hasAlternative(b *backend) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, other := range p.connected {
		if other != b && !other.frozen.Load() {
			return true
		}
	}
	return false
}

type picker struct {
	backends []*backend
	// next rotates the first server that is looked at, so that ties go round robin.
	next atomic.Uint32
}

func (p *picker) Pick(info balancer.PickInfo) (balancer.PickResult, error) {
	c := callOf(info.Ctx)
	if c == nil {
		return balancer.PickResult{SubConn: p.best(nil).subConn}, nil
	}
	b := p.best(c.backend.Load())
	return balancer.PickResult{SubConn: b.subConn, Done: b.start(c)}, nil
}

// best returns the server with the lowest cost. Previous is the server of the call's last attempt, or nil.
func (p *picker) best(previous *backend) *backend {
	count := uint32(len(p.backends))
	first := p.next.Add(1) % count
	best := p.backends[first]
	for i := range count - 1 {
		if b := p.backends[(first+1+i)%count]; b.cost(previous).less(best.cost(previous)) {
			best = b
		}
	}
	return best
}

// cost orders the servers for one call.
type cost struct {
	rank    rank
	waiting int32
}

func (c cost) less(other cost) bool {
	return c.rank < other.rank || c.rank == other.rank && c.waiting < other.waiting
}

type rank int

const (
	rankServing rank = iota
	// rankTried is the server of the call's last attempt. A server that sheds calls has few of them waiting,
	// so it would otherwise get every retry.
	rankTried
	rankStopping
	rankFrozen
)

func (b *backend) cost(previous *backend) cost {
	c := cost{rank: rankServing, waiting: b.waiting.Load()}
	switch {
	case b.frozen.Load():
		c.rank = rankFrozen
	case !b.serving.Load():
		c.rank = rankStopping
	case b == previous:
		c.rank = rankTried
	}
	return c
}
