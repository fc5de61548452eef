package controller

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/scheduler"
)

// The reasons of Events. The first two are Karmada's own.
const (
	eventSucceed = "ScheduleBindingSucceed"
	eventFailed  = "ScheduleBindingFailed"
	eventWarning = "ScheduleBindingWarning"
)

// maxMessageBytes is about the most that Kubernetes allows in the note of an Event.
const maxMessageBytes = 1000

// announceChange records an Event and logs a line, if the clusters or the condition differ from before.
func (l *loop) announceChange(t *tracked, before *scheduler.Binding) {
	after := t.latest.Value(l.Name)
	status := after.Status
	sameCondition := status.Reason == before.Status.Reason && status.Message == before.Status.Message
	if sameCondition && slices.Equal(after.Clusters, before.Clusters) {
		return
	}
	object, _ := t.latest.Object()
	if status.Reason == scheduler.Success {
		l.events.Event(object, corev1.EventTypeNormal, eventSucceed, printable(status.Message))
	} else {
		l.events.Event(object, corev1.EventTypeWarning, eventFailed, printable(status.Message))
	}
	l.Log.Info("changed a binding", zap.String("binding", after.Key), zap.String("reason", string(status.Reason)),
		zap.Reflect("clusters", after.Clusters), zap.String("message", printable(status.Message)))
}

// logClusters logs a line if the clusters differ from before. The Event waits for the condition that explains them.
func (l *loop) logClusters(t *tracked, before *scheduler.Binding) {
	after := t.latest.Value(l.Name)
	if !slices.Equal(after.Clusters, before.Clusters) {
		l.Log.Info("changed a binding, but not yet its status",
			zap.String("binding", after.Key), zap.Reflect("clusters", after.Clusters))
	}
}

func (l *loop) announceWarnings(t *tracked, warnings []string) {
	object, _ := t.latest.Object()
	for _, warning := range warnings {
		l.events.Event(object, corev1.EventTypeWarning, eventWarning, printable(warning))
	}
}

// printable shortens a message, and escapes each character that a terminal would not show as text.
func printable(message string) string {
	var out strings.Builder
	for _, r := range message {
		if out.Len() >= maxMessageBytes {
			return out.String() + "…"
		}
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
