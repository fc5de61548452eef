package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"
	"k8s.io/apimachinery/pkg/api/resource"
)

// choiceFlag takes one of a few words.
type choiceFlag struct {
	value   *string
	allowed []string
}

// addChoice adds a choiceFlag with shell completion. Its default is the current value.
func addChoice(cmd *cobra.Command, value *string, name, short, usage string, allowed ...string) {
	cmd.Flags().VarP(choiceFlag{value, allowed}, name, short, usage+": "+strings.Join(allowed, ", "))
	complete := cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}

// addOutput adds the flag -o. The first format is its default.
func addOutput(cmd *cobra.Command, value *string, formats ...string) {
	*value = formats[0]
	addChoice(cmd, value, "output", "o", "the output format", formats...)
}

func (c choiceFlag) String() string { return *c.value }
func (choiceFlag) Type() string     { return "string" }

func (c choiceFlag) Set(text string) error {
	if !slices.Contains(c.allowed, text) {
		return fmt.Errorf("must be one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = text
	return nil
}

// countFlag takes a whole number above 0.
type countFlag int

func (c *countFlag) String() string { return strconv.Itoa(int(*c)) }
func (*countFlag) Type() string     { return "int" }

func (c *countFlag) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return errors.New("must be a whole number above 0")
	}
	*c = countFlag(n)
	return nil
}

// sizeFlag takes a number of bytes, written as a Kubernetes quantity.
type sizeFlag int

func (s *sizeFlag) String() string {
	return resource.NewQuantity(int64(*s), resource.BinarySI).String()
}
func (*sizeFlag) Type() string { return "size" }

func (s *sizeFlag) Set(text string) error {
	quantity, err := resource.ParseQuantity(strings.TrimSuffix(text, "B"))
	n, whole := quantity.AsInt64()
	if err != nil || !whole || n < 1 {
		return errors.New("must be a number of bytes above 0, such as 65536 or 64Mi")
	}
	*s = sizeFlag(n)
	return nil
}

// durationFlag takes a duration above 0.
type durationFlag time.Duration

func (d *durationFlag) String() string { return time.Duration(*d).String() }
func (*durationFlag) Type() string     { return "duration" }

func (d *durationFlag) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed <= 0 {
		return errors.New("must be a duration above 0, such as 30s or 12h")
	}
	*d = durationFlag(parsed)
	return nil
}

// timeFlag takes a time, or a duration before now. It sets a field of a request.
type timeFlag struct{ field **timestamppb.Timestamp }

func (timeFlag) Type() string { return "time" }

func (t timeFlag) String() string {
	if *t.field == nil {
		return ""
	}
	return (*t.field).AsTime().Format(time.RFC3339)
}

func (t timeFlag) Set(text string) error {
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		*t.field = timestamppb.New(time.Now().Add(-ago))
		return nil
	}
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return errors.New("must be a duration before now, such as 90m or 48h, or a time such as 2026-03-01T12:00:00Z")
	}
	*t.field = timestamppb.New(parsed)
	return nil
}
