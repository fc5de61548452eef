package scheduler

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"sync"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

var errWorkloadAffinity = errors.New("workloadAffinity is not supported")

// placement is a compiled spec.placement.
type placement struct {
	scheduler *karmada.Scheduler
	digest    string
	err       error
	// unknownNames describes the names in it that no cluster has.
	unknownNames func() string
}

func (p *pass) compile(text json.RawMessage) *placement {
	compiled := p.placements[string(text)]
	if compiled != nil {
		return compiled
	}
	compiled = &placement{}
	p.placements[string(text)] = compiled
	var spec karmada.Placement
	compiled.err = json.Unmarshal(text, &spec)
	if compiled.err != nil {
		return compiled
	}
	if len(spec.WorkloadAffinity) > 0 {
		compiled.err = errWorkloadAffinity
		return compiled
	}
	canonical, _ := json.Marshal(spec.WithDefaults()) // every field came from JSON
	compiled.digest = digestOf(string(canonical))
	compiled.unknownNames = sync.OnceValue(func() string { return describeUnknownNames(&spec, p.Clusters) })
	compiled.scheduler, compiled.err = karmada.NewScheduler(p.snapshot, &spec, nil)
	return compiled
}

// follows reports whether a binding's placement is that of a policy. An old Karmada adds tolerations of its own.
func (p *placement) follows(policy *placement) bool {
	if p.err != nil || policy.err != nil {
		return false
	}
	own := *p.scheduler.Placement()
	wanted := policy.scheduler.Placement()
	own.Tolerations = own.Tolerations[:min(len(own.Tolerations), len(wanted.Tolerations))]
	return p.digest == policy.digest || wanted.Equal(&own)
}

func digestOf(text string) string {
	digest := sha256.Sum256([]byte(text))
	return hex.EncodeToString(digest[:8])
}

type parsedSettings struct {
	settings *policysplit.Settings
	err      error
}

func (p *pass) parse(text string) parsedSettings {
	parsed, known := p.settings[text]
	if !known {
		parsed.settings, parsed.err = policysplit.Parse(text)
		p.settings[text] = parsed
	}
	return parsed
}
