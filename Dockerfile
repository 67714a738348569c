# htnd and htn on the libraries of environment.yml. docs/deployment.md says how to run the image.
FROM docker.io/mambaorg/micromamba:2 AS micromamba

FROM docker.io/library/debian:12-slim AS build
COPY --from=micromamba /bin/micromamba /usr/local/bin/
WORKDIR /src
COPY scripts/install-packages scripts/conda-environment scripts/
COPY environment.yml .
RUN scripts/install-packages binutils ca-certificates @dagre \
    && scripts/conda-environment environment.yml
COPY . .
RUN --mount=type=cache,target=/root/.cache/ccache \
    TARGETS="htnd htn" scripts/build-current -DCMAKE_BUILD_RPATH='$ORIGIN/../lib'
# The programs, and those of the environment's libraries that they load.
RUN prefix=$(scripts/conda-environment environment.yml) \
    && mkdir -p /opt/htn/bin /opt/htn/lib \
    && cp build/current/bin/htnd build/current/bin/htn /opt/htn/bin/ \
    && strip /opt/htn/bin/* \
    && ldd /opt/htn/bin/* | grep -o "$prefix/[^ ]*" | sort -u | xargs cp -L -t /opt/htn/lib

FROM docker.io/library/debian:12-slim
COPY --from=build /opt/htn /opt/htn
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
RUN useradd --uid 65532 -K UID_MAX=65532 -K GID_MAX=65532 --home-dir /data htn && install -d -o htn -g htn /data
# Published ports cannot reach a container's loopback. htnd therefore refuses to start until it has
# tokens or a client CA, or HTND_NO_AUTH=true. [::] is IPv4 too.
ENV PATH=/opt/htn/bin:$PATH \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
    HTND_LISTEN=[::]:7420 \
    HTND_METRICS=[::]:7421 \
    HTND_HTTP=[::]:7422 \
    HTND_LOG_FORMAT=json
USER 65532:65532
WORKDIR /data
VOLUME /data
EXPOSE 7420 7421 7422
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["htnd", "--probe"]
ENTRYPOINT ["htnd"]
