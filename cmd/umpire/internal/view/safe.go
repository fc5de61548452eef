package view

import "github.com/umpire/umpire/internal/escape"

// Safe escapes each character that could move the cursor, change colours or reorder text.
func Safe(s string) string { return escape.Text(s) }

// SafeLines is like Safe, but keeps line breaks.
func SafeLines(s string) string { return escape.Lines(s) }
