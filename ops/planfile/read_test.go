package planfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/text/encoding/unicode"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/txt"
)

// The fixtures were saved by the first release that had the format, and are never written again. One rotates a pool. The
// other tags three pools, of which the last two are in one cluster and in wave 2.
var single, waves = fixture("v1-plan.json"), fixture("v1-rollout.json")

func fixture(name string) string {
	text, err := load(filepath.Join("testdata", name))
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

func read(t *testing.T, text string) (rollout.Plan, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func mustRead(t *testing.T, text string) rollout.Plan {
	t.Helper()
	p, err := read(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// edit sets values, given as a path and its JSON in turn. An empty one deletes the member.
func edit(text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] == "" {
			text, _ = sjson.Delete(text, pair[0])
		} else {
			text, _ = sjson.SetRaw(text, pair[0], pair[1])
		}
	}
	return text
}

// resealed gives an edited file the checksum of its new content.
func resealed(text string) string {
	var content tree
	if json.Unmarshal([]byte(text), &content) != nil {
		return text
	}
	return edit(text, "checksum", quote(content.unseal()))
}

func refuses(t *testing.T, err error, kind errs.Kind, want string) {
	t.Helper()
	if !errs.Is(err, kind) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error of kind %d with %q", err, kind, want)
	}
}

func TestFilesOfVersion1Open(t *testing.T) {
	plan, many := mustRead(t, single), mustRead(t, waves)
	if m := plan.Members[0]; plan.Strategy != nil || m.Target().String() != "shop-prod-weu/apps" || m.Basis.Pool.Text(props.VMSize) != "Standard_D4s_v5" ||
		m.Shown.Change.Edits.Spec().Text(props.VMSize) != "Standard_D8s_v5" || m.Shown.Author != plan.Author || m.Shown.Diffs[0].Label != "VM size" {
		t.Errorf("the plan is %+v", plan)
	}
	if len(many.Members) != 3 || many.Waves() != 2 || !many.Strategy.Approve || many.Strategy.Soak.Short() != "10m" || len(many.Baselines) != 2 ||
		many.Members[2].Shown.Change.Amendments.Of(props.Tags).Add[0] != "owner=R&D café" {
		t.Errorf("the rollout is %+v", many)
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, text := range []string{single, waves} {
		want := mustRead(t, text)
		var content tree
		var tabbed bytes.Buffer
		_, _ = json.Unmarshal([]byte(text), &content), json.Indent(&tabbed, []byte(text), "", "\t")
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for name, saved := range map[string]string{
			"CRLF": crlf, "byte order mark": "\ufeff" + crlf, "UTF-16LE": little, "UTF-16BE": big, "tabs": tabbed.String(),
			"sorted on one line": string(content.canonical()), "blank lines around": "\n" + text + "\n\n",
			"escaped": strings.NewReplacer("é", `\u00e9`, "/", `\/`).Replace(text), "other numbers": strings.ReplaceAll(text, `"wave": 1,`, `"wave": 1.0,`),
		} {
			got, err := read(t, saved)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%s: %v\n%s", name, err, diff)
			}
		}
	}
}

// leaves are the paths of a document's scalars.
func leaves(value gjson.Result, path string) (paths []string) {
	if value.Type != gjson.JSON {
		return []string{path[1:]}
	}
	for key, member := range value.ForEach {
		paths = append(paths, leaves(member, path+"."+gjson.Escape(key.String()))...)
	}
	return paths
}

func TestEveryEditOfContentIsRefused(t *testing.T) {
	paths := leaves(gjson.Parse(single), "")
	for _, path := range paths {
		value := gjson.Get(single, path)
		other := map[gjson.Type]string{gjson.String: quote(value.Str + "x"), gjson.Number: fmt.Sprint(value.Num + 1), gjson.False: "true"}[value.Type]
		for _, edited := range []string{edit(single, path, other), edit(single, path, "")} {
			if _, err := (source{"p.json", edited}).decode(); err == nil {
				t.Errorf("an edit of %s is not noticed", path)
			}
		}
	}
	if len(paths) < 200 {
		t.Errorf("only %d values were tried", len(paths))
	}
}

func TestARefusalGivesTheCommandThatPlansAgain(t *testing.T) {
	_, err := read(t, edit(waves, "strategy.approveWaves", ""))
	refuses(t, err, errs.Refused, "checksum")
	refuses(t, err, errs.Refused, gjson.Get(waves, "command").Str+" --out ")
	if _, err = read(t, edit(waves, "command", `"akspool pools; rm -r x"`)); err == nil || strings.Contains(err.Error(), "rm -r") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedFileIsRefusedWithThePlace(t *testing.T) {
	const title = `  "title": "Rotate apps",` + "\n"
	instead := func(line string) string { return strings.Replace(single, title, line+"\n", 1) }
	for text, want := range map[string]string{
		single[:strings.Index(single, title)+5]: "p.json:4:5: the plan is damaged or has been edited: unexpected end",
		single + "{}":                           "invalid character '{' after top-level value",
		instead(`  "title": 'é',`):              "p.json:4:12: ",
		instead(`  "title": 7,`):                `p.json:4:12: the plan is damaged or has been edited: "title" cannot be this number`,
		instead(`  "title": "caf` + "\xe9\","):  "p.json:4:16: the plan is damaged or has been edited: this is not UTF-8",
		instead(title + `  "ti\u0074le": "",`):  `p.json:5:3: the plan is damaged or has been edited: the key "title" is given twice`,
		instead(title + `  "Title": "",`):       `p.json:5:3: the plan is damaged or has been edited: akspool does not write the member "Title"`,
		instead("<<<<<<< HEAD\n" + title + "=======\n" + title + ">>>>>>> main"):           "p.json:4:1: the plan is damaged or has been edited: it has the markers of a merge conflict",
		instead(`"title": ` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + ","): "nested more than 64 deep",
		edit(single, "madeAt", `"today"`):                                                  "parsing time", edit(single, "checksum", ""): "checksum",
		edit(single, "version", `"1"`): `"version": 1 at the top`, edit(single, "version", "0"): `"version": 1 at the top`,
		`{"version": 2, "everything": {"else": ["is new"]}}`: "Upgrade akspool", edit(single, "version", "2", "pools", "7"): "has version 2",
	} {
		_, err := read(t, text)
		refuses(t, err, errs.Refused, want)
	}
}

func TestWhatIsNotAPlanIsToldApart(t *testing.T) {
	shown := gjson.Get(single, "pools.0.plan").Raw
	for text, want := range map[string]string{
		"": "it is empty", "\ufeff\r\n": "it is empty", "[]": "is not a saved plan", "Rotate apps\n": "--out FILE", "\x89PNG\x00": "is not a saved plan",
		shown: "the output of -o json", `{"event":"plan","plan":` + shown + "}\n{}": "the output of -o json",
		single + strings.Repeat(" ", MaxBytes): "larger than 32 MiB",
	} {
		_, err := read(t, text)
		refuses(t, err, errs.Invalid, want)
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		unmarked, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(single)
		_, err := read(t, unmarked)
		refuses(t, err, errs.Invalid, "neither UTF-8 text nor UTF-16 with a byte order mark")
	}
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "missing.json")} {
		_, err := Read(path)
		refuses(t, err, errs.Invalid, path+" cannot be read")
	}
}

func TestAContradictionIsRefusedDespiteItsChecksum(t *testing.T) {
	const first, request = "pools.0.", "pools.0.plan.request."
	pool := func(i int) string { return gjson.Get(waves, fmt.Sprint("pools.", i)).Raw }
	for text, want := range map[string]string{
		edit(single, request+"edits.vmSize", `"Standard_D64s_v5"`):                                           `the request sets vmSize to "Standard_D64s_v5", and the changes show "Standard_D8s_v5"`,
		edit(single, first+"plan.changes.0", ""):                                                             `the changes show "Standard_D4s_v5"`,
		edit(single, first+"basis.pool.vmSize", `"Standard_B2s"`):                                            `the basis says "Standard_B2s"`,
		edit(waves, request+"amendments.0.add", `["owner=me"]`):                                              `the request sets tags to "owner=me"`,
		edit(waves, request+"amendments.0.add", `["=,"]`):                                                    "is damaged",
		edit(single, request+"edits.count", "-1"):                                                            "not a whole number",
		edit(single, request+"edits.adminPassword", `"x"`):                                                   "cannot set the property",
		edit(single, request+"kind", `"format"`):                                                             "not a change that akspool knows",
		edit(single, request+"pool", `"data"`):                                                               "none of the steps is",
		edit(single, request+"pool", `"../../other"`):                                                        "not a pool's name",
		edit(single, request+"cluster.name", `".."`):                                                         "not a cluster's resource ID",
		edit(single, request+"cluster.name", `"other"`):                                                      "this command contradicts the request",
		edit(single, request+"accept", `["local-data"]`):                                                     "names no object",
		edit(single, request+"force", "true"):                                                                `the member "force"`,
		edit(single, first+"typedName", `"shop-prod-weu"`):                                                   "cannot confirm a protected cluster",
		edit(single, first+"unchecked", `["quota"]`):                                                         "had not finished",
		edit(single, first+"version", "2"):                                                                   "version must be 1",
		edit(single, first+"plan.steps.6", ""):                                                               "not those that are shown",
		edit(single, first+"plan.findings.0.severity", `"blocker"`):                                          "a blocked plan is never saved",
		edit(single, "pools", "[]"):                                                                          "this has 0",
		edit(waves, "strategy", ""):                                                                          "there can be no wave 2",
		edit(waves, first+"wave", "0"):                                                                       "there can be no wave 0",
		edit(waves, first+"wave", "3"):                                                                       "wave 2 comes after wave 3",
		edit(waves, "pools.2.wave", "3"):                                                                     "not together in one wave",
		edit(waves, "pools.2", pool(1)):                                                                      "listed twice",
		edit(waves, request+"noWait", "true"):                                                                "cannot be a part of the rollout",
		edit(waves, "strategy.maxParallel", "0"):                                                             "at least 1",
		edit(waves, "strategy.window", `"when it is quiet"`):                                                 "the window",
		edit(waves, "skipped", `[{"pool": "spot", "cluster": `+gjson.Get(waves, request+"cluster").Raw+"}]"): "both changed and skipped",
	} {
		_, err := read(t, resealed(text))
		refuses(t, err, errs.Refused, want)
		if !strings.Contains(fmt.Sprint(err), "p.json:") || strings.Contains(fmt.Sprint(err), "p.json: ") {
			t.Errorf("no line is given: %v", err)
		}
	}
}

func TestTextFromAFileHasNoControlSequence(t *testing.T) {
	const hostile = `"\u001b]0;x\u0007\u009b2J\u202e\n"`
	p := mustRead(t, resealed(edit(waves, "title", hostile, "author", hostile, "pools.1.plan.steps.0.title", hostile, "health.0.notReady", `[{"workload":`+hostile+`,"ready":0,"replicas":1}]`)))
	if shown := p.Title + p.Members[1].Shown.Author + p.Members[1].Shown.Steps[0].Title + p.Baselines[0].NotReady[0].Workload; shown != txt.Clean(shown) {
		t.Errorf("read %q", shown)
	}
}

// FuzzRead edits a file's text, or one value of it. It can then compute the checksum again, to get past that.
func FuzzRead(f *testing.F) {
	files := []string{shortened(single), shortened(edit(waves, "pools.2", ""))}
	paths := [][]string{leaves(gjson.Parse(files[0]), ""), leaves(gjson.Parse(files[1]), "")}
	var intact [2]rollout.Plan
	for i, text := range files {
		var err error
		if intact[i], err = (source{"p.json", text}).decode(); err != nil {
			f.Fatal(err)
		}
	}
	for i, value := range []string{"", "null", "-1", "1e9", `""`, `"\u001b"`, "{}", "[null]", "true", `"rotate"`, `{"count":2}`, `"tags"`} {
		f.Add(uint8(i), uint16(i*i*3), uint8(i/4), value, true)
	}
	f.Add(uint8(0), uint16(300), uint8(200), `"}`, false)
	f.Fuzz(func(t *testing.T, which uint8, at uint16, span uint8, value string, reseal bool) {
		text := files[which%2]
		if reseal {
			path := strings.Split(paths[which%2][int(at)%len(paths[which%2])], ".")
			text = resealed(edit(text, strings.Join(path[:max(1, len(path)-int(span%4))], "."), value))
		} else {
			start := int(at) % len(text)
			text = text[:start] + value + text[min(start+int(span), len(text)):]
		}
		p, err := source{"p.json", text}.decode()
		if err != nil {
			if !errs.Is(err, errs.Refused) && !errs.Is(err, errs.Invalid) || txt.Clean(err.Error()) != err.Error() {
				t.Fatalf("refused with %q", err)
			}
			return
		}
		if !reseal && !reflect.DeepEqual(p, intact[which%2]) {
			t.Fatal("an edit has passed the checksum")
		}
		use(p)
	})
}

// shortened keeps two items of each long list, as the time of an execution grows with the text.
func shortened(text string) string {
	for i := range gjson.Get(text, "pools").Array() {
		for _, list := range []string{"steps", "plan.steps", "plan.impact", "plan.findings", "plan.passed", "plan.notes"} {
			path := fmt.Sprint("pools.", i, ".", list)
			if items := gjson.Get(text, path).Array(); len(items) > 2 {
				text = edit(text, path, "["+items[0].Raw+","+items[1].Raw+"]")
			}
		}
	}
	return resealed(gjson.Get(text, "@ugly").Raw)
}

// use calls what works on a plan that has been read, none of which may panic.
func use(p rollout.Plan) {
	_, _, _, _ = p.Totals(), p.Clusters(), p.Refusal(), p.ImpactWords()
	for _, m := range p.Members {
		fresh := m.Shown
		fresh.From = new(ops.NewPool(fresh.Change.Cluster, fresh.Change.Pool, m.Basis.Pool))
		fresh.To = fresh.From
		_, _, _, _ = p.Agreed(m).Covers(fresh), m.CoversRest(fresh), m.ChangeWords(), fresh.Change.Command()
		_, _ = rollout.CourseOf(m, &facts.Set{Cluster: ops.Cluster{ID: fresh.Change.Cluster, Pools: []ops.Pool{*fresh.From}}})
	}
}
