// Package umpirev1 holds umpire's protobuf messages and gRPC stubs, generated
// from the .proto files beside it by `make generate`.
package umpirev1
