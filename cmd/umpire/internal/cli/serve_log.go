package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/umpire/umpire/cmd/umpire/internal/logfile"
)

// openDecisionLog sets up the log, if there is one. If the log takes standard output, the command's other output
// moves to standard error. From now on, SIGHUP reopens the log's file and never ends the process.
func (o *serveOptions) openDecisionLog(cmd *cobra.Command) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	switch o.decisionLog {
	case "":
		return nil
	case "-":
		signal.Ignore(syscall.SIGPIPE) // the server must keep running if the reader of the log exits
		o.config.History.Log = cmd.OutOrStdout()
		cmd.SetOut(cmd.ErrOrStderr())
		return nil
	}
	// Writes are not buffered, so the file can stay open until the process ends.
	file, err := logfile.Open(o.decisionLog)
	if err != nil {
		return err
	}
	o.config.History.Log = file
	go reopenOnSignal(file, hangups, o.config.Logger)
	return nil
}

func reopenOnSignal(file *logfile.File, signals <-chan os.Signal, log *zap.Logger) {
	for range signals {
		if err := file.Reopen(); err != nil {
			log.Error("cannot reopen the decision log; the old file stays in use", zap.Error(err))
		} else {
			log.Info("reopened the decision log")
		}
	}
}
