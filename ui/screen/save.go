package screen

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"akspool/ops/planfile"
	"akspool/ops/rollout"
	"akspool/ui/theme"
)

// Save writes a report into the working directory, under a name that has its time, and says where.
func (c *Context) Save(what, name, extension string, at time.Time, content string) {
	write := func(path string) error { return os.WriteFile(path, []byte(content), 0o644) }
	c.save(name, extension, at, write, func(err error) string {
		return fmt.Sprintf("The %s was not saved: %v. Press %s to copy it.", what, err, c.KeyOf("copy"))
	})
}

// SavePlan is Save for a plan or a rollout. The key that calls it should refuse one that is blocked ForAnyLogin.
func (c *Context) SavePlan(p rollout.Plan) {
	name := "rollout"
	if p.Strategy == nil {
		target := p.Members[0].Target()
		name = "plan-" + target.Cluster.Name + "-" + target.Pool
	}
	write := func(path string) error { return planfile.Write(path, p.ForAnyLogin()) }
	c.save(name, ".json", p.MadeAt, write, func(err error) string { return Sentence(err.Error()) })
}

func (c *Context) save(name, extension string, at time.Time, write func(path string) error, failure func(error) string) {
	name = filepath.Base(name + at.Format("-20060102-150405") + extension)
	c.Go(c.Top(), func(_ context.Context, post func(func())) {
		path, err := filepath.Abs(name)
		if err == nil {
			err = write(path)
		}
		post(func() {
			if err != nil {
				c.Toast(theme.Bad, failure(err))
			} else {
				c.Toast(theme.Good, "Saved "+path)
			}
		})
	})
}
