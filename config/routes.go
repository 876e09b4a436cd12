package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
)

// route is an entry of routes, as the file has it.
type route struct {
	Clusters   text `yaml:"clusters"`
	Context    text `yaml:"context"`
	Kubeconfig text `yaml:"kubeconfig"`
	Proxy      text `yaml:"proxy"`
}

// readRoutes opens no kubeconfig, so that a tunnel's missing file affects only its own clusters.
func (l *loader) readRoutes() error {
	for i, entry := range l.file.Routes {
		r, written := ops.Route{Source: l.at(entry.Line)}, entry.Value
		if err := l.readEntry("routes", []setting{
			{key: "clusters", inFile: written.Clusters, parse: list(&r.Clusters, pattern)},
			{key: "context", inFile: written.Context, parse: one(&r.Context, template)},
			{key: "kubeconfig", inFile: written.Kubeconfig, parse: one(&r.Kubeconfig, l.filePath)},
			{key: "proxy", inFile: written.Proxy, parse: one(&r.Proxy, proxy)},
		}); err != nil {
			return err
		}
		switch {
		case len(r.Clusters) == 0:
			return errs.Errorf(errs.Invalid, "%s: routes: this route names no clusters", r.Source).WithFix("Add `clusters:` with names or patterns.")
		case r.Direct():
			return errs.Errorf(errs.Invalid, "%s: routes: this route leads nowhere", r.Source).WithFix("Add `context:`, `kubeconfig:` or `proxy:`.")
		}
		l.Routes = append(l.Routes, r)
		shown := strings.Join(r.Clusters, ", ") + " through " + r.String()
		if l.Kubeconfig != "" || l.Context != "" {
			shown += " (overridden by the flags)"
		}
		l.note(fmt.Sprintf("routes.%d", i+1), shown, r.Source)
	}
	return nil
}

// readEntry parses the settings that an entry of a list has.
func (l *loader) readEntry(list string, settings []setting) error {
	for _, s := range settings {
		if s.inFile.Line == 0 {
			continue
		}
		if _, err := s.parse(s.inFile.Value); err != nil {
			return withPlace(l.at(s.inFile.Line)+": "+list+"."+s.key, err)
		}
	}
	return nil
}

func template(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty")
	}
	if strings.ContainsAny(ops.FillRoute(text, ops.ClusterID{}), "{}") {
		return "", errs.Errorf(errs.Invalid, "%.60q has an unknown placeholder", text).WithFix("Use {name} or {group}.")
	}
	return text, nil
}

// filePath starts from the home directory for ~, and otherwise from the file's folder, so that it holds in any directory.
func (l *loader) filePath(text string) (string, error) {
	path, err := template(text)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	if rest, inHome := strings.CutPrefix(filepath.ToSlash(path), "~/"); inHome {
		return filepath.Join(cmp.Or(l.Getenv("HOME"), l.Getenv("USERPROFILE"), "~"), rest), nil
	}
	return filepath.Abs(filepath.Join(filepath.Dir(l.path), path))
}

// proxy never quotes the text, which may hold a password.
func proxy(text string) (*url.URL, error) {
	invalid := errs.Errorf(errs.Invalid, "this is not a proxy's address").
		WithFix("Write it as http://, https:// or socks5://, then HOST:PORT. Percent-encode any special characters of a password.")
	address, err := url.Parse(text)
	if err != nil || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, address.Scheme) ||
		address.Hostname() == "" || strings.Trim(address.Path, "/")+address.RawQuery+address.Fragment != "" {
		return nil, invalid
	}
	if port, err := strconv.ParseUint(cmp.Or(address.Port(), "1"), 10, 16); err != nil || port == 0 {
		return nil, invalid
	}
	return address, nil
}
