package history

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/umpire/umpire/server/internal/history/store"
)

const tokenFormat = 1

// pageToken holds its format, the last id of a page, and a checksum that ties both to the filter.
func pageToken(last store.ID, f store.Filter) string {
	token := append([]byte{tokenFormat}, last[:]...)
	texts := []string{f.Subject, f.SubjectPrefix, f.Kind, f.Cluster, f.Caller, f.Outcome, f.Warning}
	checksum := xxhash.Sum64String(fmt.Sprintf("%s%q%d,%d", token, texts, f.Since.UnixMicro(), f.Until.UnixMicro()))
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(token, uint32(checksum)))
}

// parsePageToken accepts only a token that pageToken makes for the same filter.
func parsePageToken(token string, f store.Filter) (last store.ID, ok bool) {
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(raw) == 0 {
		return last, false
	}
	copy(last[:], raw[1:])
	return last, pageToken(last, f) == token
}
