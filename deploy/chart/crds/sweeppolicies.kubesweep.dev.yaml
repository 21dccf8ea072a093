# Written by `npm run generate`. Don't edit it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sweeppolicies.kubesweep.dev
spec:
  group: kubesweep.dev
  scope: Namespaced
  names:
    kind: SweepPolicy
    plural: sweeppolicies
    singular: sweeppolicy
    shortNames:
      - sweep
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Rule
          type: string
          jsonPath: .spec.rule
        - name: Action
          type: string
          jsonPath: .spec.action
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Status
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Last Run
          type: date
          jsonPath: .status.lastRun.time
        - name: Planned
          type: integer
          jsonPath: .status.lastRun.counts.planned
        - name: Deleted
          type: integer
          jsonPath: .status.lastRun.counts.deleted
        - name: Next Run
          type: string
          jsonPath: .status.nextRunTime
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Collects garbage in its own namespace, with the rights of that namespace's tenant ServiceAccount.
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                rule:
                  type: string
                  enum:
                    - select
                    - pods
                    - expired
                    - unused
                  description: What counts as garbage.
                kinds:
                  description: "Kinds in kubectl's spellings, or patterns such as *.knative.dev. Omitted: all but Leases and Events."
                  minItems: 1
                  maxItems: 1000
                  type: array
                  items:
                    type: string
                    pattern: ^[A-Za-z*][A-Za-z0-9*.-]*$
                    maxLength: 317
                excludeKinds:
                  description: Kinds or patterns to leave out.
                  maxItems: 1000
                  type: array
                  items:
                    type: string
                    pattern: ^[A-Za-z*][A-Za-z0-9*.-]*$
                    maxLength: 317
                selector:
                  description: A label selector as kubectl -l takes it, < and > too.
                  type: string
                  minLength: 1
                  maxLength: 4096
                owner:
                  description: Only objects that this live object owns, matched by its UID.
                  type: object
                  properties:
                    kind:
                      type: string
                      pattern: ^[A-Za-z*][A-Za-z0-9*.-]*$
                      maxLength: 317
                      description: The owner's kind, in any of kubectl's spellings.
                    name:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: The owner's name.
                    group:
                      description: The owner's API group, where the kind is ambiguous.
                      type: string
                      maxLength: 253
                    namespace:
                      description: The owner's namespace, where several are searched.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9*-]+$
                    uid:
                      description: Refuse to run if the live owner has another UID.
                      type: string
                      minLength: 1
                      maxLength: 253
                  required:
                    - kind
                    - name
                olderThan:
                  description: Only objects at least this old, such as 90m, 12h or 30d.
                  type: string
                  pattern: ^\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h|d|w))+)$
                  maxLength: 64
                where:
                  description: A CEL condition over `object` and `time`. An error keeps the object.
                  type: string
                  minLength: 1
                  maxLength: 4096
                stuckFor:
                  description: "Rule pods: how long past its grace period a pod is stuck. Default 5m."
                  type: string
                  pattern: ^\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h|d|w))+)$
                  maxLength: 64
                defaultTtl:
                  description: "Rule expired: the TTL of objects that carry none."
                  type: string
                  pattern: ^\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h|d|w))+)$
                  maxLength: 64
                warnBefore:
                  description: "Rule expired: post an Event on an object this long before it expires."
                  type: string
                  pattern: ^\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h|d|w))+)$
                  maxLength: 64
                include:
                  description: Guards to lift.
                  maxItems: 20
                  type: array
                  items:
                    type: string
                    enum:
                      - controlled
                      - in-use
                      - foreign
                      - contents
                      - stateful
                      - declared
                      - volumes
                cascade:
                  description: What becomes of a deleted object's dependents. Default background.
                  type: string
                  enum:
                    - background
                    - foreground
                    - orphan
                maxDeletes:
                  description: Hold a run that plans more deletes than this. With watch, it counts over the last hour.
                  type: integer
                  minimum: 0
                backup:
                  description: Save each object before deleting it. Default true.
                  type: boolean
                action:
                  default: report
                  description: report only plans, approve waits for a person, delete goes ahead. In a cluster, report by default.
                  type: string
                  enum:
                    - report
                    - approve
                    - delete
                schedule:
                  description: Run on this five-field cron schedule.
                  type: string
                  minLength: 1
                  maxLength: 200
                timeZone:
                  description: The IANA time zone of the schedule. Default UTC.
                  type: string
                  minLength: 1
                  maxLength: 253
                every:
                  description: Run at this interval, of a second or more.
                  type: string
                  pattern: ^\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h|d|w))+)$
                  maxLength: 64
                watch:
                  description: Watch the kinds in scope, and run when an object becomes garbage.
                  type: boolean
                suspend:
                  description: Cancel this policy's runs and start no more.
                  type: boolean
              required:
                - rule
              description: Where to look, what is garbage, how much may go, and when. With no trigger, it runs once for each spec.
              x-kubernetes-validations:
                - rule: "[has(self.schedule), has(self.every), (has(self.watch) && self.watch)].filter(set, set).size() <= 1"
                  message: set only one of schedule, every and watch
                - rule: '!has(self.schedule) || self.schedule.matches(r''^\s*(@\w+|\S+(\s+\S+){4})\s*$'')'
                  message: a schedule has five fields, as in a CronJob
                - rule: "!has(self.every) || self.every.matches('[dw]') || duration(self.every) >= duration('1s')"
                  message: every must be 1s or more
                - rule: "!has(self.timeZone) || has(self.schedule)"
                  message: timeZone needs a schedule
                - rule: >-
                    self.rule != 'select' || has(self.selector) || has(self.owner) || (has(self.kinds) &&
                    (has(self.where) || has(self.olderThan)))
                  message: select needs a selector, an owner, or kinds together with where or olderThan
                - rule: "!has(self.stuckFor) || self.rule == 'pods'"
                  message: stuckFor belongs to the rule pods
                - rule: "!has(self.defaultTtl) || has(self.selector) || has(self.owner) || has(self.kinds)"
                  message: defaultTtl needs a selector, an owner or kinds
                - rule: "!has(self.defaultTtl) || self.rule == 'expired'"
                  message: defaultTtl belongs to the rule expired
                - rule: "!has(self.warnBefore) || self.rule == 'expired'"
                  message: warnBefore belongs to the rule expired
                - rule: self.rule != 'unused' || has(self.selector)
                  message: unused needs a selector
                - rule: self.rule != 'unused' || !(has(self.watch) && self.watch)
                  message: unused can't be watched; set every
                - rule: >-
                    !(has(self.watch) && self.watch) || self.rule in ['pods', 'unused'] || (has(self.kinds) &&
                    self.kinds.all(kind, !kind.contains('*')))
                  message: a SweepPolicy with watch must name its kinds, without patterns
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation of the spec that this status is about.
                  type: integer
                conditions:
                  description: Ready says whether the policy is doing its work.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: False when it needs attention.
                      reason:
                        type: string
                        description: One word for programs.
                      message:
                        type: string
                        description: A sentence for people.
                      observedGeneration:
                        description: The generation of the spec that this is about.
                        type: integer
                      lastTransitionTime:
                        type: string
                        description: When the status or reason last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                lastRun:
                  description: The latest run on any cluster.
                  type: object
                  properties:
                    id:
                      type: string
                      description: For `kubesweep runs ID`. A run that found nothing is not kept.
                    state:
                      type: string
                      description: held, done, failed or cancelled.
                    time:
                      type: string
                      description: When it ended or was held.
                    counts:
                      type: object
                      properties:
                        planned:
                          type: integer
                          description: In the plan.
                        deleted:
                          type: integer
                          description: Deleted by this run.
                        gone:
                          type: integer
                          description: Already gone when their turn came.
                        cascaded:
                          description: That go with a deleted object.
                          type: integer
                        kept:
                          type: integer
                          description: Kept by a guard, or for a TTL that does not parse.
                        failed:
                          type: integer
                          description: Whose delete failed.
                      required:
                        - planned
                        - deleted
                        - gone
                        - kept
                        - failed
                      description: Objects by outcome.
                    gaps:
                      type: integer
                      description: How many kinds or API groups it could not search.
                    reason:
                      description: Why it is held, or fell short.
                      type: string
                    message:
                      description: The same, for people.
                      type: string
                  required:
                    - id
                    - state
                    - time
                    - counts
                    - gaps
                nextRunTime:
                  description: When the whole scope is next searched.
                  type: string
                clusters:
                  description: Where the policy stands on each of its clusters.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The kubeconfig context; empty for the policy's own cluster.
                      activeRun:
                        description: The run under way or held.
                        type: object
                        properties:
                          id:
                            type: string
                            description: For `kubesweep runs ID`.
                          timers:
                            description: The parts of a watched scope whose timers it took over.
                            type: array
                            items:
                              type: object
                              properties:
                                group:
                                  type: string
                                  description: The API group.
                                kind:
                                  type: string
                                  description: The kind.
                                namespace:
                                  description: "Omitted: all in scope."
                                  type: string
                              required:
                                - group
                                - kind
                        required:
                          - id
                      lastRun:
                        description: The latest run on this cluster.
                        type: object
                        properties:
                          id:
                            type: string
                            description: For `kubesweep runs ID`. A run that found nothing is not kept.
                          state:
                            type: string
                            description: held, done, failed or cancelled.
                          time:
                            type: string
                            description: When it ended or was held.
                          counts:
                            type: object
                            properties:
                              planned:
                                type: integer
                                description: In the plan.
                              deleted:
                                type: integer
                                description: Deleted by this run.
                              gone:
                                type: integer
                                description: Already gone when their turn came.
                              cascaded:
                                description: That go with a deleted object.
                                type: integer
                              kept:
                                type: integer
                                description: Kept by a guard, or for a TTL that does not parse.
                              failed:
                                type: integer
                                description: Whose delete failed.
                            required:
                              - planned
                              - deleted
                              - gone
                              - kept
                              - failed
                            description: Objects by outcome.
                          gaps:
                            type: integer
                            description: How many kinds or API groups it could not search.
                          reason:
                            description: Why it is held, or fell short.
                            type: string
                          message:
                            description: The same, for people.
                            type: string
                        required:
                          - id
                          - state
                          - time
                          - counts
                          - gaps
                      nextRunTime:
                        description: When the whole scope is next searched.
                        type: string
                      notBefore:
                        description: Spaces the runs of a watch by what they cost.
                        type: string
                      blockedKinds:
                        description: Kinds with garbage that another object keeps. Each run of a watch looks at them too.
                        type: array
                        items:
                          type: object
                          properties:
                            group:
                              type: string
                              description: The API group.
                            kind:
                              type: string
                              description: The kind.
                          required:
                            - group
                            - kind
                      recentDeletes:
                        description: What counts against a watching policy's maxDeletes.
                        type: array
                        items:
                          type: object
                          properties:
                            minute:
                              type: string
                              description: When.
                            count:
                              type: integer
                              description: How many were deleted.
                          required:
                            - minute
                            - count
                    required:
                      - name
              description: Written by kubesweep.
