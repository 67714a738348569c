# docker build -t htn .
# docker run --rm -p 127.0.0.1:7420:7420 -p 127.0.0.1:7421:7421 htn
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN scripts/build && strip build/bin/htnd build/bin/htn

FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libfyaml0 libgrpc++1.51 libprometheus-cpp-pull1.0 libssl3 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/build/bin/htnd /src/build/bin/htn /usr/local/bin/
USER 65532:65532
EXPOSE 7420 7421
HEALTHCHECK CMD ["htn", "list", "--server", "127.0.0.1:7420"]
# Published ports cannot reach a container's loopback. There is no authentication, so publish these
# to a trusted network only.
ENTRYPOINT ["htnd", "--listen", "0.0.0.0:7420", "--metrics", "0.0.0.0:7421"]
