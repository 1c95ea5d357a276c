package io.tarn.query.load;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.KafkaConnection;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.S3Connection;
import io.tarn.common.definition.S3Path;
import io.tarn.common.job.SourceEndpoints.Finding;
import io.tarn.common.job.SourceEndpoints.Outcome;
import io.tarn.common.job.SourceEndpoints.Report;
import io.tarn.common.json.Json;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.load.LoadEndpoints.Draft;
import io.tarn.common.load.Preview;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Definitions;
import io.tarn.query.load.feed.NotYet;
import io.tarn.query.load.kafka.Brokers;
import io.tarn.query.load.run.DeadLetters;
import io.tarn.query.load.run.Rehearsal;
import io.tarn.query.load.run.Tools;
import io.tarn.query.load.s3.Store;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What any instance can tell about a load or its source, without changing anything. */
record Questions(Tools tools) {
    void serve(Bus bus) {
        bus.serveBlocking(LoadEndpoints.CHECK, this::check);
        bus.serveBlocking(LoadEndpoints.PREVIEW, this::preview);
        bus.serveBlocking(LoadEndpoints.SAMPLE, this::sample);
        bus.serveBlocking(LoadEndpoints.RUNS, page -> new Ledger(tools.services(), page.load()).runs(page.limit()));
        bus.serveBlocking(LoadEndpoints.DEAD_LETTERS, this::deadLetters);
        bus.serveBlocking(LoadEndpoints.LOG_IN, unsaved -> logIn(definitions().unseal(unsaved, ConnectionSpec.class)));
        bus.serveBlocking(LoadEndpoints.TEST, this::test);
        bus.serveBlocking(LoadEndpoints.CONTENTS, this::contents);
        bus.serveBlocking(LoadEndpoints.OBJECTS, folder -> {
            try (var store = new Feeds(tools).store(folder.connection())) {
                return store.entries(S3Path.parse(folder.path()), folder.limit());
            }
        });
    }

    static TarnException unknown(String load) {
        return new TarnException(
                ErrorCode.NOT_FOUND, "there is no load '%s'. GET /api/v1/loads lists them.".formatted(load));
    }

    /** What is missing for now, or wrong in the data, shows in the load's status instead. */
    private Nothing check(Draft draft) {
        var spec = draft.spec();
        var seen = new HashSet<>(Set.of(draft.load()));
        for (var other = spec.after(); other != null; ) {
            var earlier = definitions().find(Definitions.LOADS, other).map(Definitions.Stored::spec);
            if (!seen.add(other) || earlier.flatMap(LoadSpec::pauseBetweenRuns).isPresent()) {
                throw TarnException.invalid(
                        "the load '%s' would never be done. In 'after', name one that runs once.".formatted(other));
            }
            other = earlier.map(LoadSpec::after).orElse(null);
        }
        var route = Route.of(spec, tools.connections().named(spec.into().connection()));
        if (progress(draft)
                .filter(progress -> progress.runs() > 0 && !progress.route().equals(route))
                .isPresent()) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the load '%s' has written rows, so its start cannot change. Delete it and define it again."
                            .formatted(draft.load()));
        }
        try {
            rehearse(draft);
        } catch (NotYet _) {
            // The load will wait.
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.BAD_OBJECT) {
                throw failure;
            }
        }
        return Nothing.NOTHING;
    }

    private Preview preview(Draft draft) {
        try {
            return rehearse(draft);
        } catch (NotYet waiting) {
            throw waiting.asProblem();
        }
    }

    private Preview rehearse(Draft draft) {
        try (var feed = new Feeds(tools).open(draft.load(), draft.spec());
                var rehearsal = new Rehearsal(tools, draft.spec())) {
            return feed.sample()
                    .map(rows -> rehearsal.of(
                            rows, progress(draft).map(Progress::types).orElse(Map.of()), draft.limit()))
                    .orElse(new Preview(List.of(), List.of(), List.of(), List.of(), null));
        }
    }

    /** As a load with no SQL would create it. */
    private Preview sample(LoadEndpoints.Sample sample) {
        var definition = Json.MAPPER.createObjectNode();
        definition.set(
                "from", Json.MAPPER.<ObjectNode>valueToTree(sample.from()).put("connection", sample.connection()));
        definition
                .putObject("into")
                .put("connection", ConnectionSpec.CLICKHOUSE)
                .put("table", "default._tarn_sample")
                .put("create", true);
        var preview = preview(new Draft("", Json.MAPPER.convertValue(definition, LoadSpec.class), sample.limit()));
        return new Preview(preview.source(), preview.columns(), preview.rows(), preview.badRecords(), null);
    }

    /** What the load has done, if the draft would go on from there. */
    private Optional<Progress> progress(Draft draft) {
        var route = Route.of(
                draft.spec(), tools.connections().named(draft.spec().into().connection()));
        return new Ledger(tools.services(), draft.load())
                .read()
                .filter(progress -> progress.route().hasSameEnds(route));
    }

    private List<Preview.BadRecord> deadLetters(LoadEndpoints.Page page) {
        var spec = definitions()
                .find(Definitions.LOADS, page.load())
                .orElseThrow(() -> unknown(page.load()))
                .spec();
        return spec.deadLetters() == null
                ? List.of()
                : new DeadLetters(tools.connections().named(spec.into().connection()), spec.deadLetters(), page.load())
                        .newest(page.limit());
    }

    private Nothing logIn(ConnectionSpec connection) {
        if (connection instanceof S3Connection s3) {
            try (var store = new Store(s3)) {
                store.logIn();
            }
        } else {
            try (var brokers = new Brokers(tools.services().vertx(), (KafkaConnection) connection)) {
                brokers.topics();
            }
        }
        return Nothing.NOTHING;
    }

    private Report test(String connection) {
        try {
            logIn(definitions().connection(connection, ConnectionSpec.class));
            return new Report(
                    true, List.of(new Finding("login", Outcome.OK, "The server takes the connection.", null)));
        } catch (TarnException refused) {
            return new Report(false, List.of(new Finding("login", Outcome.FAILURE, refused.detail(), null)));
        }
    }

    private List<String> contents(String connection) {
        if (definitions().connection(connection, ConnectionSpec.class) instanceof S3Connection s3) {
            try (var store = new Store(s3)) {
                return store.buckets();
            }
        }
        try (var brokers = new Feeds(tools).brokers(connection)) {
            return brokers.topics();
        }
    }

    private Definitions definitions() {
        return tools.services().definitions();
    }
}
