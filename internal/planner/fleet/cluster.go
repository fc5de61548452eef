package fleet

import "github.com/umpire/umpire/internal/capacity"

// Cluster is what the planner needs to know about a cluster, whichever system it belongs to.
type Cluster struct {
	// Name is the name that targets have.
	Name             string
	Labels           map[string]string
	Region, Provider string
	Zones            []string
	// NotReady says that the cluster reports that it is down. It then runs nothing and has no room.
	NotReady bool
	// Allocatable is all that the cluster has, and Free is what it reports as unused. Each is nil if it is unknown.
	Allocatable, Free capacity.Amounts
}
