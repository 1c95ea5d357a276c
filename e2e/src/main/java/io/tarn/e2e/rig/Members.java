package io.tarn.e2e.rig;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import java.net.URI;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A cluster of Tarn processes on this machine. The first has a gateway, and lends its servers to all. */
public final class Members implements AutoCloseable {
    private final TarnProcess first;
    private final Map<String, String> shared;
    private final Map<TarnProcess, List<String>> services = new LinkedHashMap<>();

    /** @param first not started yet, with outside servers */
    public Members(TarnProcess first, String... itsServices) {
        this.first = first;
        shared = new HashMap<>(first.environment());
        shared.keySet().removeIf(name -> name.matches("TARN_(HOME|PORT|CATALOG_PORT)"));
        shared.putIfAbsent("TARN_WAREHOUSE", first.home().resolve("warehouse").toString());
        shared.put("TARN_SECRET_KEY", Base64.getEncoder().encodeToString(new byte[32]));
        shared.put("TARN_CATALOG_URL", first.catalogUrl());
        services.put(first.with(shared), List.of(itsServices));
    }

    public TarnProcess first() {
        return first;
    }

    /** A further member, not started yet. Only one of all may have the catalog. */
    public TarnProcess add(String... itsServices) {
        var member = new TarnProcess(Rig.newFolder("member")).with(shared);
        services.put(member, List.of(itsServices));
        if (List.of(itsServices).contains("catalog")) {
            member.with(Map.of(
                    "TARN_CATALOG_PORT",
                    Integer.toString(URI.create(first.catalogUrl()).getPort())));
        }
        return member;
    }

    /** Starts them side by side, and returns once all are ready. */
    public void start(TarnProcess... members) {
        Stream.of(members)
                .map(member -> CompletableFuture.runAsync(
                        () -> member.start("Tarn is ready", command(member)), Thread::startVirtualThread))
                .toList()
                .forEach(CompletableFuture::join);
    }

    public String[] command(TarnProcess member) {
        return Stream.concat(Stream.of("serve"), requireNonNull(services.get(member)).stream())
                .toArray(String[]::new);
    }

    /** The API through this member's own gateway. */
    public ApiClient api(TarnProcess member) {
        return new ApiClient(member.url(), first.token());
    }

    /** The units that a running member has, such as {@code job/shop}. */
    public List<String> work(TarnProcess member) {
        return work(first.api(), member.log());
    }

    /** @param log that of a member, whose last start gives its id */
    public static List<String> work(ApiClient api, String log) {
        var id = Pattern.compile("as member (\\w+)")
                .matcher(log)
                .results()
                .toList()
                .getLast()
                .group(1);
        return api.call("GET", "/members", null)
                .valueStream()
                .filter(listed -> listed.path("id").asText().equals(id))
                .flatMap(listed -> listed.path("work").valueStream())
                .map(JsonNode::asText)
                .toList();
    }

    @Override
    public void close() {
        List.copyOf(services.keySet()).reversed().forEach(TarnProcess::close);
    }
}
