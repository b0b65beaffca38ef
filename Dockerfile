# Any Debian image will do. scripts/base-image makes one where none can be pulled.
ARG BASE_IMAGE=debian:13-slim

FROM ${BASE_IMAGE} AS build
# Set this to use build/fedbandit.tar.gz, from scripts/package, instead of compiling.
ARG PREBUILT=
WORKDIR /src
# The compiler and the libraries get a layer of their own, which a change to the source leaves cached.
COPY environment.yml ./
COPY scripts/environment scripts/install-packages scripts/install_with_rattler.py scripts/packages.txt \
     scripts/
RUN [ -n "$PREBUILT" ] || scripts/environment
COPY . .
RUN [ -n "$PREBUILT" ] || scripts/package
RUN tar --extract --file build/fedbandit.tar.gz --no-same-owner

FROM ${BASE_IMAGE}
RUN useradd --uid 10001 --user-group --home-dir /data fedbandit \
 && install --directory --owner fedbandit --group fedbandit --mode 700 \
      /data /tokens/join /tokens/client
COPY --from=build /src/fedbandit /usr

USER 10001:10001
WORKDIR /data
ENV FEDBANDIT_DATA=/data FEDBANDIT_LISTEN=0.0.0.0:7400 FEDBANDIT_HTTP=0.0.0.0:7480
# Where the server tells the health check, and other commands, how to reach it. It is writable
# whatever the user and the volumes are.
ENV XDG_STATE_HOME=/dev/shm
EXPOSE 7400 7480
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
  CMD ["fedbandit", "status", "--at", "127.0.0.1:7480", "--check"]
ENTRYPOINT ["fedbandit"]
CMD ["node"]
