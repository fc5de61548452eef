package dial

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/textfile"
)

// tokenFile sends the token in a file. The kubelet replaces the file before the token expires.
type tokenFile struct {
	path   string
	mu     sync.Mutex
	token  string
	readAt time.Time
}

// current reads the file at most once a second. If that fails, it keeps the last token.
func (f *tokenFile) current() (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.readAt) < time.Second {
		return f.token, nil
	}
	token, err := readToken(f.path)
	if err == nil {
		f.token = token
	} else if f.token == "" {
		return "", err
	}
	f.readAt = time.Now()
	return f.token, nil
}

func readToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = textfile.Decode(text)
	}
	if err != nil {
		return "", fmt.Errorf("token file: %w", err)
	}
	token := strings.TrimSpace(string(text))
	if token == "" {
		return "", fmt.Errorf("the token file %s is empty", path)
	}
	return token, nil
}

func (f *tokenFile) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	token, err := f.current()
	return map[string]string{"authorization": "Bearer " + token}, err
}

// RequireTransportSecurity is false because New has checked that already, and allows loopback without TLS.
func (*tokenFile) RequireTransportSecurity() bool { return false }
