package io.tarn.gateway.openapi;

import io.tarn.common.problem.TarnException;

/** A parameter of the query string. */
public record Parameter(String name, Type type, String description) {
    public enum Type {
        FLAG,
        POSITIVE_NUMBER,
        TEXT
    }

    public static Parameter flag(String name, String description) {
        return new Parameter(name, Type.FLAG, description);
    }

    public static Parameter number(String name, String description) {
        return new Parameter(name, Type.POSITIVE_NUMBER, description);
    }

    public static Parameter text(String name, String description) {
        return new Parameter(name, Type.TEXT, description);
    }

    public void check(String value) {
        if (type == Type.FLAG && !value.matches("true|false")) {
            throw TarnException.invalid(
                    "the parameter '%s' has a value that does not fit. Give true or false.".formatted(name));
        }
        if (type == Type.POSITIVE_NUMBER && !value.matches("[1-9]\\d{0,17}")) {
            throw TarnException.invalid(
                    "the parameter '%s' is not a positive number. Give one, or leave it out.".formatted(name));
        }
    }
}
