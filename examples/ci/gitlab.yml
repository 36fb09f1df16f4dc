# For .gitlab-ci.yml. It takes Holdfast from a copy in the repository, such as a submodule at tools/holdfast.
holdfast:
  image: node:22-bookworm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    GIT_SUBMODULE_STRATEGY: recursive
  before_script:
    - npm --prefix tools/holdfast run setup
  script:
    # A merged results pipeline builds on the target branch as it is now, and any other on the merge base.
    - BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - node tools/holdfast/dist/cli/main.js diff "$BASE" --fail-on broken --base-settings --public
    - node tools/holdfast/dist/cli/main.js check --junit holdfast-out/junit.xml
  artifacts:
    when: always
    expose_as: Holdfast
    paths: [holdfast-out/diff.md]
    reports:
      junit: holdfast-out/junit.xml
