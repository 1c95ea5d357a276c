FROM maven:3.9.11-eclipse-temurin-25 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --quiet --projects cli --also-make package -Dmaven.test.skip -Dtarn.libraries=/opt/tarn/lib \
    && cp cli/target/tarn-cli-*.jar /opt/tarn/lib \
    && cp -r cli/jvm.options examples /opt/tarn

FROM eclipse-temurin:25.0.1_8-jre-noble
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/tarn tarn
COPY --from=build /opt/tarn /opt/tarn
COPY docker/tarn /usr/local/bin/tarn
ENV TARN_HOME=/var/lib/tarn LC_ALL=C.UTF-8
USER 10001:10001
ENTRYPOINT ["tarn"]
CMD ["--help"]
