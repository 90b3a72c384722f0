// The logs of load balancers and proxies, as their makers document them, in nginx's notation.

export interface KnownLog {
  /** Makers append fields over the years, so a line may end sooner than this, or go on. */
  format: string;
  /** Finds where the format starts in a line, after any prefix. It matches no other kind of line. */
  start: RegExp;
  /** Finds the quote that closes the agent, by the fields after it, where the log does not escape a client's quotes. */
  afterAgent?: RegExp;
  /** Replacements that bring a line's other spellings into the format. */
  repairs?: [pattern: RegExp, replacement: string][];
}

const ISO_TIME = String.raw`\d{4}-\d\d-\d\dT[\d:.]{8,18}Z`;
/** The load balancer, the client, the target, three durations and the status. */
const ELB_FIELDS = String.raw`${ISO_TIME} \S+ \S+:\d+ \S+ (?:[-\d.]+ ){3}[-\d]+ `;
/** The cipher and the protocol. */
const AFTER_ELB_AGENT = /" (?:- -|[\w-]+ (?:TLS|SSL)v[\d.]+) /g;

export const KNOWN_LOGS = new Map<string, KnownLog>([
  [
    "alb",
    {
      format: [
        "$type $time $elb $remote_addr:$remote_port $target",
        "$request_processing_time $target_processing_time $response_processing_time",
        '$elb_status_code $target_status_code $received_bytes $sent_bytes "$request" "$user_agent"',
        '$ssl_cipher $ssl_protocol $target_group_arn "$trace_id" "$domain_name" "$chosen_cert_arn"',
        '$matched_rule_priority $request_creation_time "$actions_executed" "$redirect_url" "$error_reason"',
        '"$target_list" "$target_status_code_list" "$classification" "$classification_reason" $conn_trace_id',
      ].join(" "),
      start: new RegExp(String.raw`\b(?:https?|h2|grpcs|wss?) ${ELB_FIELDS}`),
      afterAgent: AFTER_ELB_AGENT,
    },
  ],
  [
    "elb",
    {
      format: [
        "$time $elb $remote_addr:$remote_port $backend",
        "$request_processing_time $backend_processing_time $response_processing_time",
        '$elb_status_code $backend_status_code $received_bytes $sent_bytes "$request" "$user_agent"',
        "$ssl_cipher $ssl_protocol",
      ].join(" "),
      start: new RegExp(ELB_FIELDS),
      afterAgent: AFTER_ELB_AGENT,
    },
  ],
  [
    "s3",
    {
      format: [
        '$bucket_owner $bucket [$time] $remote_addr $requester $request_id $operation $key "$request"',
        '$status $error_code $bytes_sent $object_size $duration $turn_around_time "$referer" "$user_agent"',
        "$version_id $host_id $signature_version $cipher_suite $authentication_type $host $tls_version",
        "$access_point_arn $acl_required",
      ].join(" "),
      start: /(?<!\S)\S+ \S+ \[\d\d\/\w{3}\/[\d:]{13} [+-]\d{4}\] \S+ \S+ \S+ [A-Z][A-Z\d]+\.[A-Z]/,
      // The parts of a copy or a batch have bare dashes for the request, referer and agent. A client's own quotes stay.
      repairs: [
        [/^((?:\S+ ){9})- /, '$1"-" '],
        [/^([^"]*"[^"]*" (?:\S+ ){6})- - /, '$1"-" "-" '],
        [/ ""([^" ][^"]*)""(?= )/g, ' "$1"'],
      ],
    },
  ],
  [
    // `option httplog`, with the timers TR/Tw/Tc/Tr/Ta.
    "haproxy",
    {
      format: [
        "$remote_addr:$remote_port [$time] $frontend $backend/$server",
        "$time_request/$time_queue/$time_connect/$time_response/$duration $status $bytes_sent",
        '$request_cookie $response_cookie $termination_state $connections $queues$captured_headers "$request"',
      ].join(" "),
      start: /(?<!\S)\S+:\d+ \[\d\d\/\w{3}\/[\d:.]{13,20}\] \S+ \S+ (?:-?\d+\/){4}\+?\d+ -?\d+ /,
    },
  ],
  [
    "envoy",
    {
      format: [
        '[$time] "$request" $status $response_flags $bytes_received $bytes_sent $duration $upstream_service_time',
        '"$http_x_forwarded_for" "$user_agent" "$request_id" "$host" "$upstream_host"',
      ].join(" "),
      start: new RegExp(String.raw`\[${ISO_TIME}\] "[^"]*" \d+ \S+ \d+ \d+ \d+ [-\d]+ "`),
    },
  ],
]);
