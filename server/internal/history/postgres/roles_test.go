package postgres_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

var sqlBlocks = regexp.MustCompile("(?s)```sql\n(.*?)```")

// documentedSQL returns the first block of SQL that has some text, in a page of the docs.
func documentedSQL(t *testing.T, page, text string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", page))
	testkit.Must(t, err)
	for _, block := range sqlBlocks.FindAllStringSubmatch(string(content), -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	t.Fatalf("no SQL in %s has %q", page, text)
	return ""
}

// option is the value of one option of the URL.
func (d database) option(name string) string {
	_, rest, _ := strings.Cut(string(d), "&"+name+"=")
	value, _, _ := strings.Cut(rest, "&")
	return value
}

// withRole makes a role, and gives it the grants that the docs write for the role with the given name.
func (d database) withRole(t *testing.T, grants, name string) database {
	role := "r" + strings.ToLower(rand.Text())
	d.run(t, "CREATE ROLE "+role)
	limited := d + database("&role="+role)
	d.grant(t, limited, grants, name)
	return limited
}

func (d database) grant(t *testing.T, to database, grants, name string) {
	names := strings.NewReplacer("TO "+name, "TO "+to.option("role"), "SCHEMA public", "SCHEMA "+d.option("search_path"))
	d.run(t, names.Replace(grants))
}
