# Written by `npm run generate`. Don't edit it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: conditionalttls.cleaner.vtex.io
spec:
  group: cleaner.vtex.io
  scope: Namespaced
  names:
    kind: ConditionalTTL
    plural: conditionalttls
    singular: conditionalttl
    shortNames:
      - cttl
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: TTL
          type: string
          jsonPath: .spec.ttl
        - name: Status
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
      schema:
        openAPIV3Schema:
          type: object
          description: Deletes objects and a Helm release once a TTL has passed and conditions hold, and then itself.
          properties:
            spec:
              type: object
              properties:
                ttl:
                  type: string
                  format: duration
                  description: How long after its own creation the conditions are first evaluated, such as 48h.
                retry:
                  description: How often conditions that don't hold are evaluated again.
                  type: object
                  properties:
                    period:
                      description: Default 1m.
                      type: string
                      format: duration
                helm:
                  description: A Helm release to uninstall.
                  type: object
                  properties:
                    release:
                      description: The release's name, in this namespace.
                      type: string
                    delete:
                      description: Uninstall it, hooks and all, after the targets are deleted.
                      type: boolean
                cloudEventSink:
                  description: A URL to POST a conditionalTTL.deleted CloudEvent to, last of all.
                  type: string
                targets:
                  description: Objects to show to the conditions, to delete, or both.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        description: Its variable in the conditions. Unique, and not `time`.
                      delete:
                        description: Delete it when the conditions hold.
                        type: boolean
                      includeWhenEvaluating:
                        description: Show it to the conditions.
                        type: boolean
                      reference:
                        type: object
                        properties:
                          apiVersion:
                            description: Such as v1 or apps/v1.
                            type: string
                          kind:
                            description: A namespaced kind, in any letter case.
                            type: string
                          name:
                            description: One object. It wins over labelSelector.
                            type: string
                          labelSelector:
                            description: A list of objects. It must not be empty.
                            type: object
                            properties:
                              matchLabels:
                                description: Labels that must have these values.
                                type: object
                                additionalProperties:
                                  type: string
                              matchExpressions:
                                description: Requirements that must all hold.
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The label.
                                    operator:
                                      type: string
                                      description: In, NotIn, Exists or DoesNotExist.
                                    values:
                                      description: For In and NotIn.
                                      type: array
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                            x-kubernetes-map-type: atomic
                        description: What it is, in the ConditionalTTL's own namespace.
                    required:
                      - name
                      - reference
                conditions:
                  description: CEL over `time` and the included targets. All must hold.
                  type: array
                  items:
                    type: string
              required:
                - ttl
              description: When to clean up, and what.
              x-kubernetes-validations:
                - rule: "!has(self.targets) || self.targets.all(t, t.name != 'time')"
                  message: a target can't be called time
            status:
              type: object
              properties:
                conditions:
                  description: The reason of Ready says what it is waiting for.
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
                evaluationTime:
                  description: When the conditions held.
                  type: string
                targets:
                  description: The targets as they were then. Only these UIDs are deleted.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The target's name in the spec.
                      delete:
                        type: boolean
                        description: As in the spec.
                      includeWhenEvaluating:
                        type: boolean
                        description: As in the spec.
                      state:
                        description: The object, or for a selector the List. Only identities, if more would not fit.
                        type: object
                        properties: {}
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                      - name
                      - delete
                      - includeWhenEvaluating
              description: Written by kubesweep.
