FROM node:24.16.0-bookworm-slim AS node

FROM maven:3.9.11-eclipse-temurin-25 AS build
COPY --from=node /usr/local /opt/node
ENV PATH=/opt/node/bin:$PATH
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mkdir /opt/tarn && tar --extract --gzip --strip-components=1 --directory /opt/tarn --file "$(./tarn package)"

FROM eclipse-temurin:25.0.1_8-jdk-noble
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/tarn tarn
COPY --from=build /opt/tarn /opt/tarn
ENV PATH=/opt/tarn/bin:$PATH TARN_HOME=/var/lib/tarn LC_ALL=C.UTF-8
USER 10001:10001
ENTRYPOINT ["tarn"]
CMD ["--help"]
