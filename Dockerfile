FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH LDFLAGS
# The image has no zone database, and CEL's time functions take zone names.
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -tags timetzdata -ldflags "$LDFLAGS" -o /manager ./cmd/manager

# The manager talks only to the API server, whose certificate authority the kubelet mounts.
FROM scratch
ARG VERSION=dev
LABEL org.opencontainers.image.title="InFlightOps" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.source="https://github.com/inflightops/inflightops" \
      org.opencontainers.image.version="$VERSION"
COPY --from=build /manager /manager
COPY LICENSE /LICENSE
USER 65532:65532
ENTRYPOINT ["/manager"]
