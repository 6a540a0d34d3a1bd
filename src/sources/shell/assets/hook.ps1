# Office Recorder: records each command that is typed, with its folder, status and duration.
$null = New-Module -Name OfficeRecorder -ScriptBlock {
    $script:program, $words = __HOOK__
    # Windows PowerShell has no ArgumentList.
    $script:arguments = ($words | ForEach-Object { '"' + ($_ -replace '(\\*)"', '$1$1\"' -replace '(\\+)$', '$1$1') + '"' }) -join ' '
    # The line that reads the profile again has still to get its status.
    $earlier = Get-Item Function:Read-OfficeRecorderLine -ErrorAction Ignore
    $script:typed = if ($earlier) { & $earlier.Module { $script:typed } }

    function Get-ExitStatus($succeeded, $run) {
        if ($run.ExecutionStatus -eq 'Stopped') { return 130 }
        if ($succeeded) { return 0 }
        # After a cmdlet's error, LASTEXITCODE is still that of an earlier program.
        $failure = $global:Error | Select-Object -First 1
        if (-not [object]::ReferenceEquals($failure, $script:typed.Failure)) {
            if ($failure.Exception -is [System.Management.Automation.CommandNotFoundException]) { return 127 }
            return 1
        }
        $code = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
        if ($code) { $code } else { 1 }
    }

    function Send-Report($status, $duration) {
        $fields = $status, $script:typed.Start, $duration, $script:typed.Folder, $script:typed.Line, $PID
        $bytes = [System.Text.Encoding]::UTF8.GetBytes($fields -join [char]0)
        if (-not [System.IO.File]::Exists($script:program)) { return }
        $info = [System.Diagnostics.ProcessStartInfo]::new($script:program, $script:arguments)
        $info.UseShellExecute = $false
        $info.CreateNoWindow = $true
        $info.RedirectStandardInput = $info.RedirectStandardOutput = $info.RedirectStandardError = $true
        $process = [System.Diagnostics.Process]::Start($info)
        $process.StandardInput.BaseStream.Write($bytes, 0, $bytes.Length)
        $process.StandardInput.Close()
        $process.Dispose()
    }

    function Send-Command($succeeded) {
        $run = Get-History -Count 1
        if (-not $script:typed -or -not $run -or $run.Id -eq $script:typed.After) { return }
        $duration = [long]($run.EndExecutionTime - $run.StartExecutionTime).TotalMilliseconds
        Send-Report (Get-ExitStatus $succeeded $run) $duration
    }

    # The host calls this once the prompt has been drawn, so the prompt does not wait.
    function Read-OfficeRecorderLine {
        $succeeded = $?
        Set-StrictMode -Off
        try { Send-Command $succeeded } catch { $global:Error.RemoveAt(0) }
        $script:typed = $null
        $read = $function:global:PSConsoleHostReadLine
        # Puts $? back for the function that reads the line.
        if (-not $succeeded) { Write-Error '' -ErrorAction Ignore }
        $line = & $read
        $script:typed = @{
            Line = $line
            Start = [DateTimeOffset]::UtcNow.ToUnixTimeMilliseconds()
            Folder = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
            After = (Get-History -Count 1).Id
            Failure = $global:Error | Select-Object -First 1
        }
        if ($line) { try { Send-Report 'running' '' } catch { $global:Error.RemoveAt(0) } }
        $line
    }

    # An alias comes before a function, so this holds whoever defines that function or the prompt later.
    Set-Alias -Scope Global PSConsoleHostReadLine Read-OfficeRecorderLine
    Export-ModuleMember -Function Read-OfficeRecorderLine
}
