package io.tarn.gateway;

import io.tarn.common.bus.Nothing;
import io.tarn.gateway.openapi.Operation;
import io.tarn.gateway.openapi.Operation.Access;
import io.tarn.gateway.openapi.Operation.Form;
import io.tarn.gateway.openapi.Parameter;
import io.vertx.core.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Describes one call. Naming its reply, with the handler that makes it, registers it. */
final class Registration {
    private final HttpMethod method;
    private final String path;
    private final String summary;
    private final BiConsumer<Operation, Function<ApiCall, Object>> registry;
    private final List<Parameter> parameters = new ArrayList<>();
    private Access access;
    private Operation.@Nullable Body body;

    Registration(
            HttpMethod method, String path, String summary, BiConsumer<Operation, Function<ApiCall, Object>> registry) {
        this.method = method;
        this.path = path;
        this.summary = summary;
        this.registry = registry;
        access = method.equals(HttpMethod.GET) ? Access.READ : Access.CHANGE;
    }

    Registration access(Access wanted) {
        access = wanted;
        return this;
    }

    Registration with(Parameter... more) {
        parameters.addAll(List.of(more));
        return this;
    }

    Registration takes(Class<?> type) {
        body = new Operation.Body(type, true);
        return this;
    }

    Registration mayTake(Class<?> type) {
        body = new Operation.Body(type, false);
        return this;
    }

    <T> void returns(Class<T> type, Function<ApiCall, T> handler) {
        answers(Form.ONE, type, handler::apply);
    }

    /** Answers 204. */
    void does(Consumer<ApiCall> handler) {
        answers(Form.NOTHING, Nothing.class, call -> {
            handler.accept(call);
            return Nothing.NOTHING;
        });
    }

    /** A list that is sent whole, unless a page is asked for. */
    <T> void lists(Class<T> type, Function<ApiCall, List<T>> all) {
        with(Page.OF_ALL, Page.NUMBER)
                .answers(
                        Form.PAGE,
                        type,
                        call -> call.has(Page.OF_ALL) || call.has(Page.NUMBER)
                                ? Page.asked(call, Integer.MAX_VALUE - 1).outOf(all.apply(call))
                                : all.apply(call));
    }

    /** @param first gives as many entries from the list's start as it is asked for */
    <T> void listsFirst(Class<T> type, int most, BiFunction<ApiCall, Integer, List<T>> first) {
        pages(type, most, (call, page) -> page.skip(first.apply(call, page.reach())));
    }

    /** @param entries gives {@link Page#wanted} entries from the page's offset */
    <T> void pages(Class<T> type, int most, BiFunction<ApiCall, Page, List<T>> entries) {
        with(Page.limit(most), Page.NUMBER).answers(Form.PAGE, type, call -> {
            var page = Page.asked(call, most);
            return page.send(entries.apply(call, page));
        });
    }

    /** For a reply that is JSON already, or is streamed. */
    void answers(Form form, Class<?> type, Function<ApiCall, Object> handler) {
        registry.accept(
                new Operation(
                        method,
                        path,
                        summary,
                        access,
                        List.copyOf(parameters),
                        body,
                        List.of(new Operation.Reply(form, type))),
                handler);
    }
}
