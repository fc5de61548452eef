//go:build e2e

package deploy

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

func TestComposeStartsTheBinary(t *testing.T) {
	database, err := url.Parse(testkit.StartPostgres(t).URL)
	testkit.Must(t, err)
	password, _ := database.User.Password()
	token := rand.Text()
	resolve := func(env ...string) testkit.Result {
		env = append(env, "DOCKER_HOST=unix://"+filepath.Join(t.TempDir(), "none"))
		return run(t, env, "docker-compose", "--file=deploy/compose.yaml", "config", "--format=json")
	}
	testkit.Contains(t, resolve("POSTGRES_PASSWORD="+password).Err, "UMPIRE_TOKEN")

	var project struct {
		Configs  map[string]struct{ Content string }
		Services map[string]struct {
			Build       struct{ Context, Dockerfile string }
			Command     []string
			Environment map[string]string
			Configs     []struct{ Source, Target string }
			Ports       []struct {
				HostIP string `json:"host_ip"`
			}
		}
	}
	resolved := succeeded(t, resolve("POSTGRES_PASSWORD="+password, "UMPIRE_TOKEN="+token))
	testkit.Must(t, json.Unmarshal([]byte(resolved), &project))
	for name, service := range project.Services {
		for _, port := range service.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port beyond loopback", name)
			}
		}
	}
	umpire := project.Services["umpire"]
	_, err = os.Stat(filepath.Join(umpire.Build.Context, umpire.Build.Dockerfile))
	testkit.Must(t, err)

	before, after, found := strings.Cut(umpire.Environment["UMPIRE_HISTORY"], "@postgres:5432/")
	if !found {
		t.Fatal("history is not in the service postgres")
	}
	umpire.Environment["UMPIRE_HISTORY"] = before + "@" + database.Host + "/" + after
	var env, mounts []string
	for name, value := range umpire.Environment {
		env = append(env, name+"="+value)
	}
	for _, config := range umpire.Configs {
		path := write(t, t.TempDir(), config.Source, project.Configs[config.Source].Content)
		mounts = append(mounts, config.Target, path)
	}
	server := startContainer(t, umpire.Command, env, mounts...)
	anyone := caller{url: server.URL}
	anyone.expect(t, http.StatusOK, "/metrics", "")
	anyone.expect(t, http.StatusUnauthorized, splitPath, split)
	anyone.with(token).expect(t, http.StatusOK, splitPath, split)
	testkit.Must(t, server.Stop())

	admin := caller{url: startContainer(t, umpire.Command, env, mounts...).URL, token: token}
	testkit.Contains(t, admin.expect(t, http.StatusOK, "/v1/decisions", ""), "deployment/shop/web")
}
