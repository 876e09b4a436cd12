//go:build conformance && linux

// Package examples holds the files in examples/ and the Dockerfile to the programs that read them, and runs them on the demo.
package examples

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	"akspool/sim/login"
	"akspool/test/controlplane"
	"akspool/test/sandbox"
)

const repository = "../../.."

var binary string

func TestMain(m *testing.M) { sandbox.Main(m, &binary) }

func example(b *sandbox.Box, name string) string {
	text, err := os.ReadFile(filepath.Join(repository, "examples", name))
	b.Must(err)
	return string(text)
}

// lastDocument is that of an example, as JSON.
func lastDocument(b *sandbox.Box, name string) gjson.Result {
	documents := strings.Split(example(b, name), "\n---\n")
	text, err := yaml.YAMLToJSON([]byte(documents[len(documents)-1]))
	b.Must(err)
	return gjson.ParseBytes(text)
}

// lints wants a linter to take an example, and to refuse it after each replacement.
func lints(b *sandbox.Box, name string, breakages map[string]string, linter string, args ...string) {
	b.Write(name, example(b, name))
	b.Run(linter, append(args, name)...)
	for good, bad := range breakages {
		b.Write(name, strings.Replace(example(b, name), good, bad, 1))
		if b.Try(linter, append(args, name)...).Code == 0 {
			b.Errorf("%s takes %q in place of %q", linter, bad, good)
		}
	}
}

func TestActionlintTakesTheWorkflow(t *testing.T) {
	lints(sandbox.New(t), "github-actions.yaml", map[string]string{
		"needs: wave-1": "needs: wave-0", "matrix.cluster": "matrix.clusters", "id-token:": "id-tokens:",
	}, "actionlint")
}

func TestTheAPIServerTakesTheJob(t *testing.T) {
	b := sandbox.New(t)
	b.Env["KUBECONFIG"] = controlplane.StartScheduler(t).Kubeconfig
	b.Run("kubectl", "create", "namespace", "akspool", "--save-config") // a dry run would not keep it for the Job
	b.Run("kubectl", "label", "namespace", "akspool", "pod-security.kubernetes.io/warn=restricted")
	lints(b, "job.yaml", map[string]string{
		"tolerations:": "toleration:", "restartPolicy: Never": "restartPolicy: OnFailure", "metadata.uid": "metadata.id", "runAsNonRoot: true": "runAsNonRoot: false",
	}, "kubectl", "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f")
}

// planned serves the demo, and saves a rollout as plan.json. Then it takes the client secret away.
func planned(t *testing.T, change ...string) *sandbox.Box {
	b := sandbox.New(t)
	b.Simulate(binary, "--speed", "500")
	b.Run(binary, append(append([]string{"rollout"}, change...), "--wave", "shop-staging", "--approve-waves", "--out", "plan.json")...)
	delete(b.Env, "AZURE_CLIENT_SECRET")
	delete(b.Env, "AZURE_TOKEN_CREDENTIALS")
	return b
}

func TestTheWorkflowAppliesARolloutWithGitHubsToken(t *testing.T) {
	b := planned(t, "update", "--select", "shop- apps", "--add-tags", "rolled=out")
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"value":%q}`, login.Secret) }))
	defer tokens.Close()
	b.Env["ACTIONS_ID_TOKEN_REQUEST_URL"], b.Env["GITHUB_STEP_SUMMARY"] = tokens.URL, "summary.md"
	b.Env["PATH"] = filepath.Dir(binary) + ":" + b.Env["PATH"]
	jobs := lastDocument(b, "github-actions.yaml").Get("jobs")
	run := func(wave string, code int) {
		job := jobs.Get(wave)
		for _, cluster := range job.Get("strategy.matrix.cluster").Array() {
			b.Env["WAVE"], b.Env["CLUSTER"] = job.Get("env.WAVE").String(), cluster.Str
			if got := b.Try("bash", "-ec", job.Get(`steps.#(name=="Apply").run`).Str); got.Code != code {
				t.Fatalf("%s of %s: %+v", cluster.Str, wave, got)
			}
			b.Run("bash", "-ec", job.Get(`steps.#(name=="Show the report").run`).Str)
		}
	}
	run("wave-2", 3)
	run("wave-1", 0)
	run("wave-2", 0)
	states := gjson.Get(b.Run(binary, "status", "plan.json", "-o", "json"), "#.state").Raw
	if states != `["done","done","done"]` || !strings.Contains(b.Read("summary.md"), "shop-prod-eus") {
		t.Errorf("the pools are %s, and the summary is:\n%s", states, b.Read("summary.md"))
	}
}
