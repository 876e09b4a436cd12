//go:build conformance && linux

package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"akspool/ops/seq"
	"akspool/sim/login"
	"akspool/test/sandbox"
)

// golangImage stands in for the Dockerfile's first image, so that nothing is pulled. The programs come from mounts of this machine's.
const golangImage = `FROM scratch
ENV PATH=/goroot/bin:/usr/bin GOMODCACHE=/gomodcache GOCACHE=/gocache GOTMPDIR=/src GOPROXY=off
`

func TestTheImageRunsTheJobWithAWorkloadIdentity(t *testing.T) {
	b := planned(t, "rotate", "--select", "shop-staging apps", "--node-vm-size", "Standard_D4as_v5")
	storage := []string{"--root", b.Dir + "/images", "--runroot", b.Dir + "/run", "--storage-driver", "vfs"}
	buildah := func(args ...string) string {
		return strings.TrimSpace(b.Run("buildah", slices.Concat(storage, args)...))
	}
	defer buildah("rmi", "--all", "--force") // only buildah can remove files of the image's user
	b.Write("golang/Dockerfile", golangImage)
	buildah("build", "--tag", "golang", "golang")
	source, err := filepath.Abs(repository)
	b.Must(err)
	buildah(slices.Concat([]string{"build", "--isolation", "chroot", "--from", "localhost/golang", "--build-arg", "VERSION=v0.0.1", "--tag", "akspool"}, mounts(b), []string{source})...)

	config, container := gjson.Get(buildah("inspect", "akspool"), "OCIv1.config"), buildah("from", "akspool")
	if user := config.Get("User").Str; user != "65532:65532" {
		t.Errorf("the image runs as %q", user)
	}
	b.Write("token", login.Secret)
	buildah("copy", "--chmod", "444", container, "plan.json", "token", "sim/ca.pem", "/plan/")
	run := func(node string, args ...string) sandbox.Result {
		line := []string{"run", "--isolation", "chroot", "-e", "AZURE_FEDERATED_TOKEN_FILE=/plan/token", "-e", "SSL_CERT_FILE=/plan/ca.pem", "-e", "NODE_NAME=" + node}
		for name, value := range b.Env {
			if strings.HasPrefix(name, "AZURE_") || strings.HasPrefix(name, "AKSPOOL_") {
				line = append(line, "-e", name+"="+value)
			}
		}
		return b.Try("buildah", slices.Concat(storage, line, []string{container, "--", config.Get("Entrypoint.0").Str}, args)...)
	}
	expect := func(got sandbox.Result, succeeds bool, text string) {
		t.Helper()
		if (got.Code == 0) != succeeds || !strings.Contains(got.Out+got.Errors, text) {
			t.Errorf("want %q: %+v", text, got)
		}
	}
	nodeOf := func(pool string) string {
		return gjson.Get(run("", "nodes", "shop-staging", pool, "-o", "json").Out, "0.name").Str
	}
	job := seq.Map(lastDocument(b, "job.yaml").Get("spec.template.spec.containers.0.args").Array(), gjson.Result.String)
	expect(run("", "--version"), true, "v0.0.1")
	expect(run("", "nodes", "payments-prod"), true, "aks-cards-") // it has Entra ID, and the image has no kubelogin
	expect(run("", "rollout", "update", "--select", "shop-staging apps", "--add-tags", "a=b", "--window", "0-24 Europe/Berlin", "--dry-run"), true, "Europe/Berlin")
	expect(run(nodeOf("apps"), job...), false, "akspool itself runs on")
	expect(run(nodeOf("system"), job...), true, "done")
	expect(run("", "history"), true, "shop-staging") // so its state folder is writable
}

func mounts(b *sandbox.Box) (flags []string) {
	for _, name := range []string{"GOROOT", "GOMODCACHE", "GOCACHE"} {
		folder, err := exec.Command("go", "env", name).Output()
		b.Must(err)
		flags = append(flags, "-v", strings.TrimSpace(string(folder))+":/"+strings.ToLower(name))
	}
	for _, folder := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc/ssl/certs"} {
		if _, err := os.Stat(folder); err == nil {
			flags = append(flags, "-v", folder+":"+folder+":ro")
		}
	}
	return flags
}
