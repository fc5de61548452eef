package dial

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// tokenFile sends the token in a file, which the kubelet replaces before it expires.
type tokenFile struct {
	path  string
	mu    sync.Mutex
	token string
	read  time.Time
}

// current re-reads the file at most once a second, and keeps the last token if it cannot.
func (f *tokenFile) current() (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.read) < time.Second {
		return f.token, nil
	}
	text, err := os.ReadFile(f.path)
	if token := strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF")); err == nil && token != "" {
		f.token = token
	} else if f.token == "" && err != nil {
		return "", fmt.Errorf("token file: %w", err)
	} else if f.token == "" {
		return "", fmt.Errorf("the token file %s is empty", f.path)
	}
	f.read = time.Now()
	return f.token, nil
}

func (f *tokenFile) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	token, err := f.current()
	return map[string]string{"authorization": "Bearer " + token}, err
}

// RequireTransportSecurity is false because New has judged that already, and allows for loopback.
func (*tokenFile) RequireTransportSecurity() bool { return false }
