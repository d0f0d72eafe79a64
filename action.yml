name: specrun
description: Runs the acceptance criteria in markdown specs, and gates the pull request on them
branding: { icon: check-square, color: green }

inputs:
  install:
    description: >-
      Where specrun comes from: `release` for the release that has this action's version, a URL or a folder that has the
      archive and SHA256SUMS, `source` to build it with cargo, or `none` if it is on PATH already.
    default: release
  install-only:
    description: Set this to true to put specrun on PATH, and run nothing.
    default: "false"
  base:
    description: The commit that the gate compares with. The default is the base of the pull request or merge group.
  paths:
    description: Specs, folders or globs, one on each line. The default is every spec of the project.
  no-new-gaps:
    description: Set this to true to let stand the gaps that the base already has.
    default: "false"
  link:
    description: Specs whose ids your tests cite, one on each line. The job fails if a citing test is not linked.
  working-directory:
    description: The folder in which specrun runs.
    default: "."

# Inputs reach the scripts only as variables, so none of them is ever read as shell text.
runs:
  using: composite
  steps:
    - name: Install specrun
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/install"'
      env:
        ACTION_INSTALL: ${{ inputs.install }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - name: Check the links to tests
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/check" link'
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_INSTALL_ONLY: ${{ inputs.install-only }}
        ACTION_PATHS: ${{ inputs.link }}
    - name: Gate the change
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/check" gate'
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_INSTALL_ONLY: ${{ inputs.install-only }}
        ACTION_PATHS: ${{ inputs.paths }}
        ACTION_BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        ACTION_HEAD: ${{ github.event.pull_request.head.sha }}
        ACTION_NO_NEW_GAPS: ${{ inputs.no-new-gaps }}
    - name: Run every criterion
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/check" run'
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_INSTALL_ONLY: ${{ inputs.install-only }}
        ACTION_PATHS: ${{ inputs.paths }}
