package auth

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc/codes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/umpire/umpire/internal/refusal"
)

const (
	// A token that is revoked works for at most goodFor longer.
	goodFor, badFor = time.Minute, 10 * time.Second
	mostCached      = 10_000
	// mostReviews keeps a flood of made-up tokens from reaching the API server.
	mostReviews   = 8
	reviewTimeout = 5 * time.Second
	longestToken  = 16 << 10
)

// Reviewer asks a Kubernetes API server who holds a token.
type Reviewer struct {
	audience string
	url      string
	client   *http.Client
	log      *zap.Logger
	slots    chan struct{}
	flights  singleflight.Group

	mu    sync.RWMutex
	cache map[[sha256.Size]byte]verdict
}

// verdict has no name if the token is not valid.
type verdict struct {
	name    string
	expires time.Time
}

// NewReviewer uses the API server of a kubeconfig, or with none that of the pod that it runs in.
func NewReviewer(kubeconfig, audience string, log *zap.Logger) (*Reviewer, error) {
	config, err := rest.InClusterConfig()
	if kubeconfig != "" {
		config, err = clientcmd.BuildConfigFromFlags("", kubeconfig)
	}
	if err != nil {
		return nil, err
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	root, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	return &Reviewer{
		audience: audience, url: root.JoinPath("apis/authentication.k8s.io/v1/tokenreviews").String(), client: client, log: log,
		slots: make(chan struct{}, mostReviews), cache: map[[sha256.Size]byte]verdict{},
	}, nil
}

// name is "" for a token that is not valid. An error means that it could not be told.
func (r *Reviewer) name(ctx context.Context, token string) (string, error) {
	// Only what looks like a JWT is passed on, so that a mistyped token of another kind stays here.
	if strings.Count(token, ".") != 2 || len(token) > longestToken {
		return "", nil
	}
	digest := sha256.Sum256([]byte(token))
	r.mu.RLock()
	v := r.cache[digest]
	r.mu.RUnlock()
	if time.Now().Before(v.expires) {
		return v.name, nil
	}
	flight := r.flights.DoChan(string(digest[:]), func() (any, error) {
		name, err := r.review(token)
		if err != nil {
			r.log.Warn("a token could not be reviewed", zap.Error(err))
			return nil, err
		}
		r.remember(digest, name)
		return name, nil
	})
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case result := <-flight:
		if name, ok := result.Val.(string); ok {
			return name, nil
		}
		return "", &refusal.Error{Code: codes.Unavailable, Reason: "TOKEN_REVIEW_UNAVAILABLE", Message: "the token could not be checked with the Kubernetes API server; the server's log has the cause"}
	}
}

func (r *Reviewer) remember(digest [sha256.Size]byte, name string) {
	now, life := time.Now(), goodFor
	if name == "" {
		life = badFor
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.cache) >= mostCached {
		maps.DeleteFunc(r.cache, func(_ [sha256.Size]byte, v verdict) bool { return v.name == "" || now.After(v.expires) })
	}
	if len(r.cache) < mostCached {
		r.cache[digest] = verdict{name, now.Add(life)}
	}
}

// tokenReview is the few fields of authentication.k8s.io/v1's that are used.
type tokenReview struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Spec       struct {
		Token     string   `json:"token"`
		Audiences []string `json:"audiences"`
	} `json:"spec"`
	Status struct {
		Authenticated bool     `json:"authenticated"`
		Audiences     []string `json:"audiences"`
		User          struct {
			Username string `json:"username"`
		} `json:"user"`
	} `json:"status,omitzero"`
}

// review has a deadline of its own, since several calls may be waiting for it.
func (r *Reviewer) review(token string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), reviewTimeout)
	defer cancel()
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return "", errors.New("too many reviews are waiting")
	}
	question := tokenReview{APIVersion: "authentication.k8s.io/v1", Kind: "TokenReview"}
	question.Spec.Token, question.Spec.Audiences = token, []string{r.audience}
	body, err := json.Marshal(question)
	if err != nil {
		return "", err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "application/json")
	res, err := r.client.Do(req)
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	if res.StatusCode >= http.StatusMultipleChoices { // the body is left out, as it might echo the token
		return "", fmt.Errorf("the API server answers %s; umpire needs to create tokenreviews.authentication.k8s.io", res.Status)
	}
	var answer tokenReview
	if err := json.NewDecoder(res.Body).Decode(&answer); err != nil {
		return "", err
	}
	// An authenticator that knows nothing of audiences returns none, and must not be trusted.
	if !answer.Status.Authenticated || !slices.Contains(answer.Status.Audiences, r.audience) {
		return "", nil
	}
	return answer.Status.User.Username, nil
}
