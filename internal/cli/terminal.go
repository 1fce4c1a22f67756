package cli

import (
	"fmt"
	"io"
	"os"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// textWriter spells out what a terminal would obey, so that data cannot move the cursor or reorder a line.
// Its escapes are JSON's, so JSON keeps its meaning.
type textWriter struct {
	out     io.Writer
	partial []byte // a character that the last write cut short
}

func (w *textWriter) Write(p []byte) (int, error) {
	rest := append(w.partial, p...)
	text := make([]byte, 0, len(rest))
	for len(rest) > 0 && utf8.FullRune(rest) {
		r, size := utf8.DecodeRune(rest)
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			text = fmt.Appendf(text, `\u%04x`, r)
		} else {
			text = utf8.AppendRune(text, r)
		}
		rest = rest[size:]
	}
	w.partial = rest
	if _, err := w.out.Write(text); err != nil {
		return 0, err
	}
	return len(p), nil
}

// showProgress draws a bar of bytes read if standard error is a terminal, once a run has lasted long
// enough to need one, unless the label is empty. The total is -1 if it is not known. Calling done wipes the bar.
func showProgress(label string, total int64) (advance func(bytesRead int64), done func()) {
	if !isTerminal(os.Stderr) || total == 0 || label == "" {
		return func(int64) {}, func() {}
	}
	var bar *progressbar.ProgressBar
	start := time.Now()
	advance = func(bytesRead int64) {
		if time.Since(start) < 300*time.Millisecond {
			return
		}
		if bar == nil {
			bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(label),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
		}
		_ = bar.Set64(bytesRead) // a bar that cannot be drawn is no reason to stop
	}
	return advance, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

// counted words a number of things, such as "1 row" or "2 rows".
func counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
