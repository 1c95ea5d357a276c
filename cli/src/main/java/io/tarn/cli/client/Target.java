package io.tarn.cli.client;

import static java.util.stream.Collectors.joining;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A resource as a command names it: {@code jobs/shop}, {@code job shop}, or only {@code shop}. */
public record Target(String kind, String name) {
    /** Those that run and hold data. */
    public static final List<String> WORKERS = List.of("jobs", "layers", "loads");

    /** A bare name means the first of the kinds that has it. */
    public static Target first(ApiClient api, List<String> words, List<String> kinds) {
        return given(words, kinds)
                .or(() -> matches(api, words.getFirst(), kinds).findFirst())
                .orElseThrow(() -> missing(words.getFirst(), kinds));
    }

    /** A bare name must be that of one kind alone. */
    public static Target only(ApiClient api, List<String> words, List<String> kinds) {
        return given(words, kinds).orElseGet(() -> {
            List<Target> found = matches(api, words.getFirst(), kinds).toList();
            if (found.size() > 1) {
                throw TarnException.invalid("'%s' names several things. Choose from: %s."
                        .formatted(
                                words.getFirst(),
                                found.stream().map(Target::toString).collect(joining(", "))));
            }
            return found.stream().findFirst().orElseThrow(() -> missing(words.getFirst(), kinds));
        });
    }

    /** @param word in the singular or the plural */
    public static String kind(String word, List<String> kinds) {
        return kinds.stream()
                .filter(kind -> kind.equals(word) || kind.equals(word + "s"))
                .findFirst()
                .orElseThrow(() -> TarnException.invalid("'%s' is not a kind that this command takes. Choose from: %s."
                        .formatted(word, String.join(", ", kinds))));
    }

    public String path() {
        return ApiClient.path(kind, name);
    }

    public boolean isJob() {
        return kind.equals("jobs");
    }

    public boolean isLayer() {
        return kind.equals("layers");
    }

    @Override
    public String toString() {
        return kind + "/" + name;
    }

    /** Empty for a bare name. */
    public static Optional<Target> given(List<String> words, List<String> kinds) {
        String[] parts = String.join("/", words).split("/", 2);
        return parts.length == 1 || (words.size() == 1 && !parts[0].matches("[a-z-]+"))
                ? Optional.empty()
                : Optional.of(new Target(kind(parts[0], kinds), parts[1]));
    }

    private static Stream<Target> matches(ApiClient api, String name, List<String> kinds) {
        return kinds.stream().map(kind -> new Target(kind, name)).filter(target -> target.existsIn(api));
    }

    private boolean existsIn(ApiClient api) {
        return api.find(path()).isPresent();
    }

    private static TarnException missing(String name, List<String> kinds) {
        return new TarnException(
                ErrorCode.NOT_FOUND,
                "there is no '%s' among the %s. `tarn list KIND` shows them."
                        .formatted(name, String.join(", ", kinds)));
    }
}
