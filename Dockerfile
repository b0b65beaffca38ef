# Any Debian 12 image will do. scripts/base-image makes one where none can be pulled.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS build
# Set this to package build/fedbandit.deb, from scripts/package, instead of compiling.
ARG PREBUILT=
WORKDIR /src
COPY scripts/install-packages scripts/packages.txt scripts/
RUN [ -n "$PREBUILT" ] || scripts/install-packages build package
COPY . .
RUN [ -n "$PREBUILT" ] || scripts/package
RUN dpkg-deb --field build/fedbandit.deb Depends > /depends \
 && dpkg-deb --extract build/fedbandit.deb /package

FROM ${BASE_IMAGE}
# The libraries get a layer of their own, which a change to the program leaves cached.
COPY --from=build /depends /tmp/depends
RUN apt-get update \
 && apt-get satisfy --yes --no-install-recommends "$(cat /tmp/depends)" \
 && apt-get clean && rm -rf /var/lib/apt/lists/* /tmp/depends \
 && useradd --uid 10001 --user-group --home-dir /data fedbandit \
 && install --directory --owner fedbandit --group fedbandit --mode 700 \
      /data /tokens/join /tokens/client
COPY --from=build /package/usr /usr

USER 10001:10001
WORKDIR /data
ENV FEDBANDIT_DATA=/data FEDBANDIT_LISTEN=0.0.0.0:7400 FEDBANDIT_HTTP=0.0.0.0:7480
EXPOSE 7400 7480
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
  CMD ["fedbandit", "status", "--at", "127.0.0.1:7480", "--check"]
ENTRYPOINT ["fedbandit"]
CMD ["node"]
