package history

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000

	tokenFormat  = 1
	badPageToken = "is not a token from an earlier page with the same filters"
)

func readPageSize(size int32, defaultSize int, bad *refusal.Fields) int {
	if size < 0 {
		bad.Addf(fieldpath.New("pageSize"), "must not be negative")
	}
	return min(cmp.Or(int(size), defaultSize), maxPageSize)
}

// makeToken holds its format, where a page ended, and a checksum that ties both to the filter.
func makeToken(last []byte, filter string) string {
	token := append([]byte{tokenFormat}, last...)
	checksum := xxhash.Sum64String(string(token) + filter)
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(token, uint32(checksum)))
}

// tokenContent returns where the page ended, or nil. The caller checks it by making the token again.
func tokenContent(token string) []byte {
	const formatBytes, checksumBytes = 1, 4
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(raw) < formatBytes+checksumBytes {
		return nil
	}
	return raw[formatBytes : len(raw)-checksumBytes]
}

func pageToken(last store.ID, f store.Filter) string {
	texts := []string{f.Subject, f.SubjectPrefix, f.Kind, f.Cluster, f.Caller, f.Outcome, f.Warning}
	return makeToken(last[:], fmt.Sprintf("%q%d,%d", texts, f.Since.UnixMicro(), f.Until.UnixMicro()))
}

// parsePageToken accepts only a token that pageToken makes for the same filter.
func parsePageToken(token string, f store.Filter) (last store.ID, ok bool) {
	copy(last[:], tokenContent(token))
	return last, pageToken(last, f) == token
}

// positionToken separates the names with NUL, which none of them can have.
func positionToken(last state.Position, f state.Filter) string {
	names := strings.Join([]string{last.Subject, last.Kind, last.Workload, last.Cluster}, "\x00")
	return makeToken([]byte(names), fmt.Sprintf("%q", f))
}

// readPosition accepts only an empty token, or one that positionToken makes for the same filter.
func readPosition(token string, f state.Filter, bad *refusal.Fields) state.Position {
	var names [4]string
	for i, name := range strings.SplitN(string(tokenContent(token)), "\x00", len(names)) {
		names[i] = historyfilter.CleanText(name)
	}
	last := state.Position{Subject: names[0], Kind: names[1], Workload: names[2], Cluster: names[3]}
	if token != "" && positionToken(last, f) != token {
		bad.Addf(fieldpath.New("pageToken"), badPageToken)
		return state.Position{}
	}
	return last
}
