package store

import (
	"fmt"
	"reflect"
	"testing"
)

func TestPackedRecordsAreEqualAndShareNoRoom(t *testing.T) {
	makeRecords := func() (records []*Record) {
		for n := range 2*packedRecords + 1 {
			r := &Record{Kind: "split", Subject: fmt.Sprint("subject-", n), Request: fmt.Append(nil, "request-", n)}
			if n%3 != 0 {
				r.Clusters = []string{fmt.Sprint("east-", n), "", "west"}
				r.Reply = fmt.Append(nil, "reply-", n)
			}
			if n%10 == 0 {
				r.Error = make([]byte, MaxSmallBytes)
			}
			records = append(records, r)
		}
		return records
	}
	original := makeRecords()
	packed := pack(original)
	for i, r := range packed {
		if isCopy := r != original[i]; isCopy != (r.Error == nil) {
			t.Errorf("record %d of size %d is copied: %v", i, r.Size(), isCopy)
		}
		_ = append(r.Request, '!')
		_ = append(r.Clusters, "!")
	}
	if !reflect.DeepEqual(packed, makeRecords()) || !reflect.DeepEqual(original, makeRecords()) {
		t.Error("packing changed a record")
	}
}
