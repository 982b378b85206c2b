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
    - name: Look for crawlite
      id: cache
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/cache-key.sh"
    - name: Restore an earlier build
      if: steps.cache.outputs.key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/crawlite/bin
        key: ${{ steps.cache.outputs.key }}
    - name: Install crawlite
      id: install
      if: steps.cache.outputs.key != ''
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        TAG: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
    # Saved before the check, since a job that fails saves nothing at its end.
    - name: Save the build
      if: steps.install.outputs.built == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/crawlite/bin
        key: ${{ steps.cache.outputs.key }}
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SOURCE: ${{ inputs.source }}
        ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/check.sh"
