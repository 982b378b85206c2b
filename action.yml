name: crawlite check
description: Check a site's links, anchors and assets, and annotate the lines to edit

inputs:
  source:
    description: The built folder or the URL to check. Without it, the sources in crawlite.toml.
    default: ""
  args:
    description: More audits and flags of `crawlite check`. Quotes work as in a shell, and nothing is expanded.
    default: ""
  working-directory:
    description: Where paths start, and where crawlite.toml is.
    default: .

runs:
  using: composite
  steps:
    - name: Install crawlite
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        TAG: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SOURCE: ${{ inputs.source }}
        ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/check.sh"
