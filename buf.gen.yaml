# `make generate` builds these plugins from the versions pinned under tools/.
version: v2
plugins:
  - local: bin/tools/protoc-gen-go
    out: proto
    opt: paths=source_relative
  - local: bin/tools/protoc-gen-go-vtproto
    out: proto
    opt:
      - paths=source_relative
      - features=marshal+size+unmarshal
    # Only the decisions are called often enough to repay the code.
    types:
      - umpire.v1.DecisionService
  - local: [go, run, ./internal/wire/precheckgen]
    out: internal/wire
    strategy: all
  - local: bin/tools/protoc-gen-go-grpc
    out: proto
    opt: paths=source_relative
  - local: bin/tools/protoc-gen-grpc-gateway
    out: proto/umpire/v1/gateway
    opt:
      - module=github.com/umpire/umpire/proto/umpire/v1
      - standalone=true
      - grpc_api_configuration=proto/umpire/v1/gateway/routes.yaml
  - local: bin/tools/protoc-gen-openapiv2
    out: proto/umpire/v1/gateway
    strategy: all
    opt:
      - allow_merge=true
      - merge_file_name=umpire
      - grpc_api_configuration=proto/umpire/v1/gateway/routes.yaml
      - openapi_configuration=proto/umpire/v1/gateway/openapi.yaml
