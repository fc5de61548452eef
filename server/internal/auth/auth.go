// Package auth authenticates callers, and checks their permissions.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// Permission is something that a caller may do. Its value is its name in flags and in the token file.
type Permission string

// The permissions.
const (
	// Known is the permission that every authenticated caller has.
	Known Permission = "known"
	// Decide allows decisions and plans, and forgetting a subject.
	Decide Permission = "decide"
	// History allows reading history and the current state.
	History Permission = "history"
)

// Credentials is what a caller presents.
type Credentials struct {
	// Token is its bearer token, or "".
	Token string
	// TLS is its connection, or nil.
	TLS *tls.ConnectionState
}

// Bearer returns the token of an Authorization header.
// It returns a header with another scheme whole, and that matches nobody.
func Bearer(header string) string {
	if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return header
}

// Guard checks callers. A nil Guard allows every call.
type Guard struct {
	// Tokens and Reviewer are the ways to authenticate a token. Either may be nil.
	Tokens   *Reloading[Tokens]
	Reviewer *Reviewer
	// Grants names the callers who have each permission. A name that ends in * is a prefix.
	Grants map[Permission][]string
}

type identity struct {
	name string
	// inTokenFile says that the caller has a line in the token file. That line lists its permissions.
	inTokenFile bool
	permissions []Permission
}

// howToGrant says what the server's operator must do to give the caller a permission.
func (caller identity) howToGrant(permission Permission) string {
	if caller.inTokenFile {
		return fmt.Sprintf("add %s to the permissions on its line in the token file", permission)
	}
	return fmt.Sprintf("add its name to --allow-%s", permission)
}

// Access is what a caller may do.
type Access struct {
	Caller      string
	Permissions []Permission
	// HowToGrant has an instruction for each permission that the caller lacks.
	HowToGrant map[Permission]string
}

// AccessOf returns an error unless the caller is known.
func (g *Guard) AccessOf(ctx context.Context, c Credentials) (Access, error) {
	all := []Permission{Decide, History}
	if g == nil {
		return Access{Permissions: all, HowToGrant: map[Permission]string{}}, nil
	}
	caller, err := g.authenticate(ctx, c)
	if err != nil {
		return Access{}, err
	}
	access := Access{Caller: caller.name, Permissions: []Permission{}, HowToGrant: map[Permission]string{}}
	for _, permission := range all {
		if g.allows(caller, permission) {
			access.Permissions = append(access.Permissions, permission)
		} else {
			access.HowToGrant[permission] = caller.howToGrant(permission)
		}
	}
	return access, nil
}

func (g *Guard) allows(caller identity, need Permission) bool {
	return need == Known || slices.Contains(caller.permissions, need) || matchesAny(g.Grants[need], caller.name)
}

// Check returns the caller's name if it is known. It returns an error unless the caller has the permission.
func (g *Guard) Check(ctx context.Context, c Credentials, need Permission) (string, error) {
	if g == nil {
		return "", nil
	}
	caller, err := g.authenticate(ctx, c)
	if err != nil {
		return "", err
	}
	if g.allows(caller, need) {
		return caller.name, nil
	}
	return caller.name, &refusal.Error{
		Code: codes.PermissionDenied, Reason: reasonPermissionDenied,
		Message:  fmt.Sprintf("%s lacks the %s permission; %s", prose.Quote(caller.name), need, caller.howToGrant(need)),
		Metadata: map[string]string{"permission": string(need)},
	}
}

// authenticate ignores the certificate if there is a token. Otherwise a proxy's certificate would hide a bad token.
func (g *Guard) authenticate(ctx context.Context, c Credentials) (identity, error) {
	if c.Token == "" {
		if name := certificateName(c.TLS); name != "" {
			return identity{name: name}, nil
		}
		return identity{}, unauthenticated("the call has no bearer token, and no client certificate with a name")
	}
	if g.Tokens != nil {
		tokens := *g.Tokens.Get()
		if caller, ok := tokens[sha256.Sum256([]byte(c.Token))]; ok {
			return caller, nil
		}
	}
	if g.Reviewer == nil {
		return identity{}, unauthenticated("the bearer token is not valid")
	}
	name, err := g.Reviewer.username(ctx, c.Token)
	if name == "" && err == nil {
		err = unauthenticated("the bearer token is not valid; a ServiceAccount token needs the audience " +
			g.Reviewer.audience)
	}
	return identity{name: name}, err
}

// certificateName is the name in a verified client certificate, or "".
// That is its first URI, such as a SPIFFE id, or else its common name.
func certificateName(state *tls.ConnectionState) string {
	if state == nil || len(state.VerifiedChains) == 0 {
		return ""
	}
	leaf := state.VerifiedChains[0][0]
	// A certificate can expire while its connection is open.
	if time.Now().After(leaf.NotAfter) {
		return ""
	}
	if len(leaf.URIs) > 0 {
		return leaf.URIs[0].String()
	}
	return leaf.Subject.CommonName
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return name == pattern || isPrefix && strings.HasPrefix(name, prefix)
	})
}

func unauthenticated(message string) error {
	return &refusal.Error{Code: codes.Unauthenticated, Reason: reasonUnauthenticated, Message: message}
}
