package io.tarn.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.problem.TarnException;
import io.tarn.gateway.openapi.Parameter;
import java.net.URLEncoder;
import java.util.List;
import java.util.StringJoiner;

/** The part of a list that a call asks for. */
record Page(ApiCall call, long number, int limit) {
    static final Parameter NUMBER = Parameter.number("page", "Which page, from 1.");
    static final Parameter OF_ALL =
            Parameter.number("limit", "Entries to a page. Without this and page, the list comes whole.");

    private static final int USUAL_LIMIT = 100;
    private static final int FARTHEST_REACH = 100_000;

    static Parameter limit(int most) {
        return Parameter.number(
                "limit", "How many entries: %d by default, and at most %d.".formatted(USUAL_LIMIT, most));
    }

    static Page asked(ApiCall call, int most) {
        int limit = size(call, most);
        return new Page(call, Math.min(call.number(NUMBER, 1), Integer.MAX_VALUE / limit), limit);
    }

    static int size(ApiCall call, int most) {
        return call.limit(most, USUAL_LIMIT);
    }

    int offset() {
        return (int) (number - 1) * limit;
    }

    /** One more than the page holds, which tells whether another follows. */
    int wanted() {
        return limit + 1;
    }

    /** How many entries from the list's start it takes to fill this page. */
    int reach() {
        if (number * limit > FARTHEST_REACH) {
            throw TarnException.invalid(
                    "the pages of this list end after %d entries. Ask for an earlier one.".formatted(FARTHEST_REACH));
        }
        return offset() + wanted();
    }

    <T> List<T> skip(List<T> fromStart) {
        return fromStart.subList(Math.min(offset(), fromStart.size()), fromStart.size());
    }

    <T> List<T> outOf(List<T> all) {
        return send(skip(all));
    }

    /** Cuts the entries to the page, and links the next one if there are more. */
    <T> List<T> send(List<T> fromOffset) {
        if (fromOffset.size() <= limit) {
            return fromOffset;
        }
        var request = call.request();
        var query = new StringJoiner("&");
        request.params().forEach((name, value) -> {
            if (!name.matches("limit|page") && call.isDeclared(name)) {
                query.add(name + "=" + URLEncoder.encode(value, UTF_8));
            }
        });
        query.add("limit=" + limit).add("page=" + (number + 1));
        request.response().putHeader("Link", "<%s?%s>; rel=\"next\"".formatted(request.path(), query));
        return fromOffset.subList(0, limit);
    }
}
