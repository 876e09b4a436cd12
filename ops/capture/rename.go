package capture

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
)

// renamer gives each name its pseudonym, or leaves it as it is if it is off.
//
// It replaces a name word by word, so that names which are made from others, such as those of a StatefulSet's pods and claims,
// still are. A pseudonym is the word's place in the alphabet among all words. That keeps the order, and cannot be reversed.
type renamer struct {
	on                        bool
	words, pools, sets, uuids pseudonyms
	numbers, comparedKeys     map[string]bool // see keepNumber and labelValue
	region                    string
	poolNames                 []string
	hidden                    map[string]string
}

// pseudonyms are empty until assign.
type pseudonyms map[string]string

func (p pseudonyms) of(name string) string {
	if p[name] == "" {
		p[name] = ""
	}
	return cmp.Or(p[name], "x")
}

func (p pseudonyms) assign(pseudonym func(rank int, name string) string) {
	for i, name := range slices.Sorted(maps.Keys(p)) {
		p[name] = pseudonym(i+1, name)
	}
}

func newRenamer(on bool, cluster ops.Cluster) *renamer {
	r := &renamer{
		on: on, region: cluster.RegionLabel(), words: pseudonyms{}, pools: pseudonyms{}, sets: pseudonyms{}, uuids: pseudonyms{},
		numbers: map[string]bool{}, comparedKeys: map[string]bool{}, hidden: map[string]string{},
	}
	for _, p := range cluster.Pools {
		r.poolNames = append(r.poolNames, p.Name)
	}
	return r
}

func (r *renamer) assign() {
	width := max(3, len(strconv.Itoa(len(r.words))))
	r.words.assign(func(rank int, word string) string {
		letter := "n" // it also keeps the word's place beside the namespaces that keep their names
		if word < "default" {
			letter = "c"
		} else if word < "kube" {
			letter = "f"
		}
		return fmt.Sprintf("%s%0*d", letter, width, rank)
	})
	r.sets.assign(func(rank int, _ string) string { return strconv.Itoa(10_000_000 + rank) })
	r.uuids.assign(func(rank int, _ string) string { return fmt.Sprintf("00000000-0000-4000-a000-%012d", rank) })
	r.pools.assign(func(rank int, _ string) string { return fmt.Sprintf("p%02d", rank) })
	r.keepTemporaryNames()
}

// keepTemporaryNames lets a pool that looks like the temporary one of another still look so.
func (r *renamer) keepTemporaryNames() {
	const windowsLimit = 6
	all := slices.Sorted(maps.Keys(r.pools))
	for _, name := range all {
		before, stem, after, temporary := check.CutTemporaryName(name)
		original := slices.IndexFunc(all, func(other string) bool { return other != name && strings.HasPrefix(other, stem) })
		switch {
		case !temporary:
			continue
		case stem == "":
		case original >= 0:
			stem = r.pools[all[original]]
		default:
			stem = r.pools[name]
		}
		limit := ops.Pool{}.LongestName()
		if len(name) <= windowsLimit {
			limit = windowsLimit
		}
		if pseudonym := before + stem + after; len(pseudonym) <= limit && !slices.Contains(slices.Collect(maps.Values(r.pools)), pseudonym) {
			r.pools[name] = pseudonym
		}
	}
}

// keepNumber exempts a number that Kubernetes has put at the end of a name, and that has a meaning.
func (r *renamer) keepNumber(name string) {
	if end := name[strings.LastIndex(name, "-")+1:]; isNumber(end) {
		r.numbers[end] = true
	}
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// nameParts matches the name of a node or a scale set, or else one word.
var nameParts = regexp.MustCompile(`aks-([a-z0-9]+)-(\d+)-(vmss[0-9a-z]{6}|vmss|vms\d+|\d+)\b|[^-_./]+`)

func (r *renamer) name(name string) string {
	if !r.on {
		return name
	}
	return nameParts.ReplaceAllStringFunc(name, func(part string) string {
		if !strings.Contains(part, "-") {
			return r.word(part)
		}
		node := nameParts.FindStringSubmatch(part)
		return "aks-" + r.pool(node[1]) + "-" + r.sets.of(node[2]) + "-" + node[3]
	})
}

// windowsInstance is what follows the pool's name in that of a Windows node. A scale set has none.
var windowsInstance = regexp.MustCompile(`^(00[0-9a-z]{4})?$`)

func (r *renamer) word(word string) string {
	if r.numbers[word] || len(word) == 1 && isNumber(word) {
		return word
	}
	if rest, ofAKS := strings.CutPrefix(word, "aks"); ofAKS {
		for _, pool := range r.poolNames {
			if instance, found := strings.CutPrefix(rest, pool); found && windowsInstance.MatchString(instance) {
				return "aks" + r.pool(pool) + instance
			}
		}
	}
	return r.words.of(word)
}

// whole replaces a text that has no parts worth keeping.
func (r *renamer) whole(text string) string {
	if !r.on || text == "" {
		return text
	}
	return r.words.of(text)
}

func (r *renamer) pool(name string) string {
	if !r.on || name == "" || name == ops.HostedPool {
		return name
	}
	return r.pools.of(name)
}

func (r *renamer) uuid(id string) string {
	if !r.on || id == "" {
		return id
	}
	return r.uuids.of(strings.ToLower(id))
}

// azure is for a name in which letter case does not count.
func (r *renamer) azure(name string) string {
	if !r.on {
		return name
	}
	return r.name(strings.ToLower(name))
}

// resource is for a resource ID, in which Azure's types and the owner's names alternate.
func (r *renamer) resource(id string) string {
	parts := strings.Split(id, "/")
	if r.on && (parts[0] != "" || len(parts)%2 == 0) {
		return r.whole(id)
	}
	for i := 2; i < len(parts); i += 2 {
		switch kind := strings.ToLower(parts[i-1]); {
		case kind == "subscriptions":
			parts[i] = r.uuid(parts[i])
		case kind == "agentpools" && r.on:
			parts[i] = r.pool(strings.ToLower(parts[i]))
		case kind != "providers" || !strings.HasPrefix(strings.ToLower(parts[i]), "microsoft."):
			parts[i] = r.azure(parts[i])
		}
	}
	return strings.Join(parts, "/")
}

// hide replaces a value that may be secret, even if the renamer is off. Values that were the same still are.
func (r *renamer) hide(value string) string {
	if value != "" && r.hidden[value] == "" {
		r.hidden[value] = fmt.Sprint("hidden-", len(r.hidden)+1)
	}
	return r.hidden[value]
}

// unless renames all but the names that are listed.
func unless(known []string, name string, rename func(string) string) string {
	if slices.Contains(known, name) {
		return name
	}
	return rename(name)
}
