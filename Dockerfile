FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY . .
ARG TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/akspool . && \
	cp /etc/ssl/certs/ca-certificates.crt /out/ && mkdir /out/home

FROM scratch
COPY --from=build /out/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/akspool /usr/local/bin/
# The history, the log and the caches are kept under the home folder.
COPY --from=build --chown=65532:65532 /out/home /home/akspool
ENV HOME=/home/akspool PATH=/usr/local/bin
WORKDIR /home/akspool
USER 65532:65532
ENTRYPOINT ["akspool"]
