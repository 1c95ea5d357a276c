package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.TarnException;
import java.util.regex.Pattern;

/** A bucket, and what the keys in it start with. */
public record S3Path(String bucket, String prefix) {
    private static final Pattern FORM = Pattern.compile("s3a?://([A-Za-z0-9][\\w.-]{1,254})(?:/(.*))?");

    public static S3Path parse(String path) {
        var form = FORM.matcher(path);
        if (!form.matches() || path.contains("*")) {
            throw TarnException.invalid(
                    "'%.200s' is not a path in S3. Write s3://bucket/prefix/, and put a pattern such as **.csv in 'include'."
                            .formatted(path));
        }
        return new S3Path(form.group(1), requireNonNullElse(form.group(2), ""));
    }

    public String url(String key) {
        return "s3://" + bucket + "/" + key;
    }
}
