# The same files and settings as `make image`, which needs no Docker.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -buildvcs=false -o /out/ \
    -ldflags "-s -w -X github.com/umpire/umpire/internal/version.stamped=$VERSION" ./cmd/umpire ./cmd/umpire-scheduler

FROM scratch
ARG VERSION=dev
LABEL org.opencontainers.image.source=https://github.com/umpire/umpire org.opencontainers.image.version=$VERSION
COPY --from=build /src/LICENSE /LICENSE
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /out/umpire /out/umpire-scheduler /
USER 65532:65532
ENV UMPIRE_GRPC_ADDR=:7600 UMPIRE_HTTP_ADDR=:7601
EXPOSE 7600/tcp 7601/tcp
ENTRYPOINT ["/umpire"]
CMD ["serve"]
