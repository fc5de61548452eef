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
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc/codes"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/umpire/umpire/internal/refusal"
)

const (
	// validTTL is how long a valid token is cached, and so how long it still works after it is revoked.
	validTTL   = time.Minute
	invalidTTL = 10 * time.Second
	maxCached  = 10_000
	// maxReviews is the number of reviews at once. It protects the API server from a flood of invalid tokens.
	maxReviews    = 8
	reviewTimeout = 5 * time.Second
	maxTokenBytes = 16 << 10
)

// Reviewer authenticates tokens with the TokenReview API of Kubernetes.
type Reviewer struct {
	audience string
	url      string
	client   *http.Client
	log      *zap.Logger
	slots    *semaphore.Weighted
	pending  singleflight.Group

	mu    sync.RWMutex
	cache map[tokenDigest]cachedReview
}

type cachedReview struct {
	// username is "" if the token is not valid.
	username string
	expires  time.Time
}

// NewReviewer uses the API server of a kubeconfig. If that is "", it uses the API server of its own pod.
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
		audience: audience,
		url:      root.JoinPath("apis/authentication.k8s.io/v1/tokenreviews").String(),
		client:   client,
		log:      log,
		slots:    semaphore.NewWeighted(maxReviews),
		cache:    map[tokenDigest]cachedReview{},
	}, nil
}

// username returns "" for a token that is not valid. An error means that the token could not be checked.
func (r *Reviewer) username(ctx context.Context, token string) (string, error) {
	// Only a token that looks like a JWT is sent, so that a mistyped token of another kind does not leave the server.
	if strings.Count(token, ".") != 2 || len(token) > maxTokenBytes {
		return "", nil
	}
	digest := sha256.Sum256([]byte(token))
	r.mu.RLock()
	cached := r.cache[digest]
	r.mu.RUnlock()
	if time.Now().Before(cached.expires) {
		return cached.username, nil
	}
	done := r.pending.DoChan(string(digest[:]), func() (any, error) {
		username, err := r.review(token)
		if err != nil {
			r.log.Warn("a token could not be reviewed", zap.Error(err))
			return nil, err
		}
		r.addToCache(digest, username)
		return username, nil
	})
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case result := <-done:
		if username, ok := result.Val.(string); ok {
			return username, nil
		}
		return "", &refusal.Error{
			Code: codes.Unavailable, Reason: reasonReviewUnavailable,
			Message: "the token could not be checked with the Kubernetes API server; the server's log has the cause",
		}
	}
}

func (r *Reviewer) addToCache(digest tokenDigest, username string) {
	now := time.Now()
	ttl := validTTL
	if username == "" {
		ttl = invalidTTL
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.cache) >= maxCached {
		maps.DeleteFunc(r.cache, func(_ tokenDigest, c cachedReview) bool { return c.username == "" || now.After(c.expires) })
	}
	if len(r.cache) < maxCached {
		r.cache[digest] = cachedReview{username, now.Add(ttl)}
	}
}

// review asks the API server. It has its own deadline, because several calls may be waiting for it.
func (r *Reviewer) review(token string) (username string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), reviewTimeout)
	defer cancel()
	if r.slots.Acquire(ctx, 1) != nil {
		return "", errors.New("too many reviews are waiting")
	}
	defer r.slots.Release(1)
	var review authenticationv1.TokenReview
	review.APIVersion = "authentication.k8s.io/v1"
	review.Kind = "TokenReview"
	review.Spec.Token = token
	review.Spec.Audiences = []string{r.audience}
	body, _ := json.Marshal(review) // strings always encode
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
	if res.StatusCode >= http.StatusMultipleChoices {
		// The error leaves out the body, which might repeat the token.
		return "", fmt.Errorf("the API server answers %s; umpire needs permission to create "+
			"tokenreviews.authentication.k8s.io", res.Status)
	}
	if err := json.NewDecoder(res.Body).Decode(&review); err != nil {
		return "", err
	}
	// An authenticator that does not support audiences returns none, and must not be trusted.
	if !review.Status.Authenticated || !slices.Contains(review.Status.Audiences, r.audience) {
		return "", nil
	}
	return review.Status.User.Username, nil
}
