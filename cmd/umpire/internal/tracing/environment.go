package tracing

import (
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"go.uber.org/zap"
)

// The values of OTEL_TRACES_EXPORTER.
const (
	otlp    = "otlp"
	console = "console"
	none    = "none"
)

// The values of OTEL_EXPORTER_OTLP_PROTOCOL.
const (
	overGRPC     = "grpc"
	overProtobuf = "http/protobuf"
	overJSON     = "http/json"
)

// environment reads the variables that the Go SDK leaves to its caller.
type environment struct{ logger *zap.Logger }

func get(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }

// choose returns the known value that matches in any case. It returns "" for any other, and warns unless it is empty.
func (e environment) choose(variable, value string, known ...string) string {
	value = strings.ToLower(strings.TrimSpace(value))
	if value == "" || slices.Contains(known, value) {
		return value
	}
	e.logger.Warn("a variable's value is unknown, and is ignored",
		zap.String("variable", variable), zap.String("value", value), zap.Strings("known", known))
	return ""
}

// exporters names the exporters to start. The specification's default is otlp, but a server
// that nobody has told to export must not send to localhost.
func (e environment) exporters(hasEndpointFlag bool) []string {
	const disabled, selected = "OTEL_SDK_DISABLED", "OTEL_TRACES_EXPORTER"
	if e.choose(disabled, get(disabled), "true", "false") == "true" {
		return nil
	}
	var names []string
	for value := range strings.SplitSeq(get(selected), ",") {
		name := e.choose(selected, value, otlp, console, none)
		if name == none {
			return nil
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 && (hasEndpointFlag || endpointVariable() != "") {
		return []string{otlp}
	}
	return names
}

func (e environment) protocol() string {
	for _, variable := range []string{"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL"} {
		if protocol := e.choose(variable, get(variable), overGRPC, overProtobuf, overJSON); protocol != "" {
			return protocol
		}
	}
	return overProtobuf
}

// endpointVariable names the variable that gives the endpoint. It is "" if none does.
func endpointVariable() string {
	for _, variable := range []string{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"} {
		if get(variable) != "" {
			return variable
		}
	}
	return ""
}

// prepareEndpoint refuses an endpoint that the SDK cannot read, because the SDK would then send to localhost.
func prepareEndpoint(protocol string) error {
	variable := endpointVariable()
	if variable == "" {
		return nil
	}
	endpoint := get(variable)
	if _, err := netip.ParseAddrPort(endpoint); err == nil && protocol == overGRPC {
		// gRPC takes IP:PORT, but the SDK reads only URLs.
		return os.Setenv(variable, "dns:///"+endpoint)
	}
	if u, err := url.Parse(endpoint); err == nil {
		isHTTP := u.Scheme == "http" || u.Scheme == "https"
		if isHTTP && u.Hostname() != "" || !isHTTP && protocol == overGRPC {
			return nil
		}
	}
	// The value is left out, because it may have a password.
	return fmt.Errorf("%s must be http://HOST or https://HOST for the protocol %s", variable, protocol)
}

// discardBadAttributes drops all of OTEL_RESOURCE_ATTRIBUTES if a part is bad, as the specification says.
// The SDK would keep the rest, and a value that is not UTF-8 would fail every export.
func (e environment) discardBadAttributes() {
	const variable = "OTEL_RESOURCE_ATTRIBUTES"
	if get(variable) == "" {
		return
	}
	for i, pair := range strings.Split(get(variable), ",") {
		key, _, hasValue := strings.Cut(pair, "=")
		decoded, err := url.PathUnescape(pair)
		if !hasValue || strings.TrimSpace(key) == "" || err != nil || !utf8.ValidString(decoded) {
			e.logger.Warn(variable+" is ignored: each entry must be KEY=VALUE, in percent-encoded UTF-8",
				zap.Int("entry", i+1))
			_ = os.Unsetenv(variable) // the SDK reads it in two places, and neither can be turned off
			return
		}
	}
}
