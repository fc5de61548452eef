package server_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server"
)

func TestTheSessionAndARefusalSayHowToGrantAPermission(t *testing.T) {
	s := guarded(t)
	for caller, want := range map[string][]string{"decide": {"decide"}, "history": {"history"}, "known": {}} {
		var session struct {
			Permissions []string
			HowToGrant  map[string]string
		}
		body := testkit.HTTP(t, "GET", s.URL+"/session", "", "Authorization", "Bearer "+caller+tokenPadding).Body
		testkit.Must(t, json.Unmarshal([]byte(body), &session))
		if session.Permissions == nil || !slices.Equal(session.Permissions, want) || len(session.HowToGrant) != 2-len(want) {
			t.Errorf("%s has the session %s", caller, body)
		}
	}
	refused := testkit.HTTP(t, "POST", s.URL+decision.Split.Route, splitBody, "Authorization", "Bearer known"+tokenPadding)
	testkit.Contains(t, refused.Body, "add decide to the permissions on its line in the token file")

	open := testkit.Start(t, server.Config{})
	testkit.Contains(t, testkit.HTTP(t, "GET", open.URL+"/session", "").Body, `"permissions":["decide","history"]`)
}

// Both servers accept the token, so only the cookie's name keeps them apart.
func TestTwoServersOnOneHostKeepTheirOwnSessions(t *testing.T) {
	first, second := guarded(t), guarded(t)
	jar, err := cookiejar.New(nil)
	testkit.Must(t, err)
	browser := &http.Client{Jar: jar}
	statusOf := func(method, address string) int {
		req, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader("token=known"+tokenPadding))
		testkit.Must(t, err)
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		res, err := browser.Do(req)
		testkit.Must(t, err)
		testkit.Must(t, res.Body.Close())
		return res.StatusCode
	}
	for _, step := range []struct {
		post                  string
		wantFirst, wantSecond int
	}{{first.URL, 200, 401}, {second.URL, 200, 200}, {first.URL + "/logout", 401, 200}} {
		statusOf("POST", step.post)
		gotFirst, gotSecond := statusOf("GET", first.URL), statusOf("GET", second.URL)
		if gotFirst != step.wantFirst || gotSecond != step.wantSecond {
			t.Errorf("%+v gave %d and %d", step, gotFirst, gotSecond)
		}
	}
}

func TestReplicasBehindOneAddressShareASession(t *testing.T) {
	first, second := guarded(t), guarded(t)
	token := base64.RawURLEncoding.EncodeToString([]byte("known" + tokenPadding))
	for _, c := range []struct {
		headers []string
		port    string
	}{
		{[]string{"Host", "umpire.example:8443"}, "8443"},
		{[]string{"Host", "[::1]:9000"}, "9000"},
		{[]string{"Host", "umpire.example"}, "80"},
		{[]string{"Host", "umpire.example", "X-Forwarded-Proto", "https"}, "443"},
		{[]string{"Host", "umpire.example", "X-Forwarded-Port", "8443, 80"}, "8443"},
		{[]string{"Host", "umpire.example", "X-Forwarded-Port", "a;b"}, "80"},
		{[]string{"X-Forwarded-Host", "umpire.example:8443, inner:1", "X-Forwarded-Port", "1"}, "8443"},
		{[]string{"X-Forwarded-Host", "umpire.example"}, "80"},
	} {
		headers := slices.Concat(c.headers, []string{"Cookie", "umpire-token-" + c.port + "=" + token})
		for _, replica := range []*testkit.Server{first, second} {
			if got := testkit.HTTP(t, "GET", replica.URL+"/session", "", headers...); got.Status != http.StatusOK {
				t.Errorf("%q gave %d", headers, got.Status)
			}
		}
	}

	// Release 11472f7 used one name for every port, so such a cookie may belong to another server.
	got := testkit.HTTP(t, "GET", first.URL, "", "Cookie", "umpire-token="+token)
	if got.Status != http.StatusUnauthorized || strings.Contains(got.Body, "Not signed in") {
		t.Errorf("an old cookie gave %d:\n%s", got.Status, got.Body)
	}
}
