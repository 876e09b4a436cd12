package ops

import (
	"path"
	"slices"
	"strings"
)

var (
	// The Filesystem Hierarchy Standard's places for what a program can make again, and those of Istio and Argo CD.
	scratchDirectories = []string{
		"/tmp", "/var/tmp", "/run", "/var/run", "/var/cache", "/dev/shm", "/etc", "/usr/local/etc", "/var/lib/istio", "/home/argocd",
	}
	dataDirectories = []string{"/data", "/var/lib"}
	scratchWords    = []string{"cache", "config", "plugins", "scratch", "static", "temp", "tmp", "working"}
)

// HoldsData guesses from its name and its mount path whether an emptyDir that is written to holds anything of value.
func HoldsData(volume, mountPath string) bool {
	mountPath = path.Join("/", mountPath)
	contains := func(directory string) bool { return strings.HasPrefix(mountPath+"/", directory+"/") }
	switch {
	case slices.ContainsFunc(scratchDirectories, contains):
		return false
	case slices.ContainsFunc(dataDirectories, contains):
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(volume+mountPath), func(r rune) bool { return strings.ContainsRune("-_./", r) })
	return !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(scratchWords, word) })
}
