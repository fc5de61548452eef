package hub

import (
	"maps"

	"github.com/cespare/xxhash/v2"

	"github.com/umpire/umpire/internal/karmada"
)

// Cluster is Karmada's Cluster.
type Cluster struct {
	Header
	clusterBody
}

type clusterBody struct {
	// Value must not be changed.
	Value *karmada.Cluster `json:"-"`
	// Problem says why the cluster cannot be read. It then has no room and no APIs.
	Problem    string `json:"-"`
	specDigest uint64
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Cluster) UnmarshalJSON(text []byte) error {
	d, err := readDocument(text)
	if err != nil {
		return err
	}
	var r fieldReader
	var spec karmada.ClusterSpec
	var status karmada.ClusterStatus
	if !r.read("spec", d.Spec, &spec) || !r.read("status", d.Status, &status) {
		status = karmada.ClusterStatus{}
	}
	value := karmada.NewCluster(d.Name, d.Labels, spec, status)
	value.Deleting = d.DeletionTimestamp != nil
	*c = Cluster{d.Header, clusterBody{Value: value, Problem: r.problem, specDigest: xxhash.Sum64(d.Spec)}}
	return nil
}

// FiltersLike reports whether two versions of a cluster pass the same filters. Their room may differ.
func (c *Cluster) FiltersLike(other *Cluster) bool {
	if c.Value == other.Value {
		return true
	}
	return c.UID == other.UID && c.specDigest == other.specDigest && c.Value.Deleting == other.Value.Deleting &&
		maps.Equal(c.Labels, other.Labels) && maps.Equal(c.Value.APIs, other.Value.APIs)
}
