package azure

import (
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"akspool/ops/errs"
	"akspool/ops/txt"
)

var errPageLoop = errs.Errorf(errs.Remote, "Azure's list leads back to a page that was already read")

// pages hands over the items of each page, from the first to the last. Any page may be empty.
// The SDK's pagers are not used here, because they return only decoded models, and pools and clusters must stay raw.
func (c *Client) pages(ctx context.Context, first gjson.Result, each func(items []gjson.Result)) error {
	seen := map[string]bool{}
	for page := first; ; {
		var next string
		for key, value := range page.ForEach {
			switch key.Str {
			case "value":
				each(value.Array())
			case "nextLink":
				next = value.Str
			}
		}
		if next == "" {
			return nil
		}
		if seen[next] {
			return errPageLoop
		}
		seen[next] = true
		var err error
		// A link repeats the filter, spaces and all.
		if page, err = object(c.send(ctx, http.MethodGet, strings.ReplaceAll(next, " ", "%20"), nil)); err != nil {
			return err
		}
	}
}

// all returns every item of a list or an error, because a caller could mistake a part of the list for the whole.
func (c *Client) all(ctx context.Context, first gjson.Result, err error) ([]gjson.Result, error) {
	if err != nil {
		return nil, err
	}
	var all []gjson.Result
	if err := c.pages(ctx, first, func(items []gjson.Result) { all = append(all, items...) }); err != nil {
		return nil, err
	}
	return all, nil
}

// list reads a whole list at a path.
func (c *Client) list(ctx context.Context, path, version, filter string) ([]gjson.Result, error) {
	first, err := object(c.send(ctx, http.MethodGet, c.address(path, version, filter), nil))
	return c.all(ctx, first, err)
}

// text reads a string that may reach the screen. It is a copy, so that it does not keep the whole reply in memory.
func text(value gjson.Result) string { return strings.Clone(txt.Clean(value.Str)) }
