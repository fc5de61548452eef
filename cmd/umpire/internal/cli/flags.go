package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"
)

// choice is a flag that takes one of a few words, and completes them.
type choice struct {
	value   *string
	allowed []string
}

// addChoice adds the flag. The first word allowed is its default.
func addChoice(cmd *cobra.Command, value *string, name, short, usage string, allowed ...string) {
	*value = allowed[0]
	cmd.Flags().VarP(choice{value, allowed}, name, short, usage+": "+strings.Join(allowed, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func (c choice) String() string { return *c.value }
func (choice) Type() string     { return "string" }

func (c choice) Set(s string) error {
	if !slices.Contains(c.allowed, s) {
		return fmt.Errorf("must be one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = s
	return nil
}

// count is a flag that takes a whole number above 0.
type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (*count) Type() string     { return "int" }

func (c *count) Set(s string) error {
	n, err := strconv.ParseInt(s, 10, 32)
	if err != nil || n < 1 {
		return errors.New("must be a whole number above 0")
	}
	*c = count(n)
	return nil
}

// size is a flag that takes bytes, written as in Kubernetes.
type size int

func (s *size) String() string { return resource.NewQuantity(int64(*s), resource.BinarySI).String() }
func (*size) Type() string     { return "size" }

func (s *size) Set(text string) error {
	quantity, err := resource.ParseQuantity(strings.TrimSuffix(text, "B"))
	n, whole := quantity.AsInt64()
	if err != nil || !whole || n < 1 {
		return errors.New("must be a number of bytes above 0, such as 65536 or 64Mi")
	}
	*s = size(n)
	return nil
}

// span is a flag that takes a duration above 0.
type span time.Duration

func (s *span) String() string { return time.Duration(*s).String() }
func (*span) Type() string     { return "duration" }

func (s *span) Set(text string) error {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return errors.New("must be a duration above 0, such as 30s or 12h")
	}
	*s = span(d)
	return nil
}
