package screen

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"akspool/ui/theme"
)

// Save writes a report into the working directory, under a name that has its time, and says where.
func (c *Context) Save(what, name, extension string, at time.Time, content string) {
	name = filepath.Base(name + at.Format("-20060102-150405") + extension)
	c.Go(c.Top(), func(_ context.Context, post func(func())) {
		path, err := filepath.Abs(name)
		if err == nil {
			err = os.WriteFile(path, []byte(content), 0o644)
		}
		post(func() {
			if err != nil {
				c.Toast(theme.Bad, fmt.Sprintf("The %s was not saved: %v. Press %s to copy it.", what, err, c.KeyOf("copy")))
			} else {
				c.Toast(theme.Good, "Saved "+path)
			}
		})
	})
}
