FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /steptwo ./cmd/steptwo

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /steptwo /steptwo
USER 65532:65532
EXPOSE 7222
ENTRYPOINT ["/steptwo"]
# Off loopback the control API needs a token: set STEPTWO_TOKEN, or read it from the log.
CMD ["serve", "--addr", "0.0.0.0:7222"]
